- id: dpack-check
  name: dpack check
  entry: dpack check --pre-commit
  # A file's name may begin with a dash.
  args: ["--"]
  language: python
  require_serial: true
  always_run: true
