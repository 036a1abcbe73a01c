schema_version: "1.0"
extension:
  id: decisionpack
  name: decisionpack
  version: "0.3.0"
  description: Has a person decide what the plan leaves open, and checks the work against those decisions.
  license: MIT
requires:
  speckit_version: ">=1.0.0"
  tools:
    - {name: dpack, required: true}
provides:
  commands:
    - {name: speckit.decisionpack.review, file: commands/review.md, description: Review the plan for open points.}
    - {name: speckit.decisionpack.check, file: commands/check.md, description: Check the work against the decisions.}
hooks:
  after_plan: {command: speckit.decisionpack.review, optional: false, description: Review the plan for open points.}
  after_implement: {command: speckit.decisionpack.check, optional: false, description: Check the work.}
