- id: arx-check
  name: arx check
  description: Check a commit, a range of commits or whole files against the decision journal
  entry: arx check --pre-commit
  language: python
  require_serial: true
  # A commit that only deletes files counts too.
  always_run: true
  # Warnings and governing entries do not fail the hook, and would otherwise be hidden.
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
