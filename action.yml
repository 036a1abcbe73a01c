name: decisionpack check
description: Fail when the work breaks a recorded decision, and show where in code scanning.
branding:
  icon: check-square
  color: purple
inputs:
  since:
    description: Check only what has changed since this ref. On a pull request, that is its base unless you say otherwise.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The least severe open question that fails (critical, warning, info or never).
    default: ""
  working-directory:
    description: A folder inside the repository that is checked.
    default: .
  upload-sarif:
    description: Send the findings to code scanning. That needs the permission security-events write.
    default: "true"
outputs:
  sarif:
    description: The SARIF file. Empty if the check could not run.
    value: ${{ steps.check.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install decisionpack
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dpack"
        "$RUNNER_TEMP/dpack/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that no branch name is read as a command.
      env:
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: PATH="$RUNNER_TEMP/dpack/bin:$PATH" bash "$GITHUB_ACTION_PATH/scripts/action-check"
    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: decisionpack
