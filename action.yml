name: decisionpack check
description: Fail when the work breaks a recorded decision, and report on the change in the job's summary.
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
  model:
    description: A model that judges the change and finds the agent's choices, as for `dpack check --with`. Give its key in `env`.
    default: ""
  upload-sarif:
    description: Send the findings to code scanning. Where that is not allowed, the job still passes or fails by the check alone.
    default: "true"
outputs:
  sarif:
    description: The SARIF file. Empty if the check could not run.
    value: ${{ steps.check.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: python
      # It has no build for some runners and containers. Their own Python is used then.
      continue-on-error: true
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      name: Install decisionpack
      shell: bash
      # Inputs go through the environment, so that none is read as a command.
      env:
        SETUP_PYTHON: ${{ steps.python.outputs.python-path }}
        MODEL: ${{ inputs.model }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-install"
    - id: check
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DPACK: ${{ steps.install.outputs.dpack }}
        PYTHON_LIBRARIES: ${{ steps.install.outputs.libraries }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        MODEL: ${{ inputs.model }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-check"
    - id: upload
      name: Upload the findings
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ steps.check.outputs.category }}
    - name: Explain a refused upload
      if: ${{ !cancelled() && steps.upload.outcome == 'failure' }}
      shell: bash
      run: >-
        echo "::notice::Code scanning did not take the findings. It needs the permission security-events write,
        and in a private repository also actions read and a paid plan. Set upload-sarif to false to do without it."
