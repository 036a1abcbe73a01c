- id: dpack-check
  name: dpack check
  entry: dpack check --staged
  language: python
  pass_filenames: false
  always_run: true
