phase: design
agent: architect
question: Which test runner should the web app use?
context: I am setting up tests for the web app, which is built with Vite.
options:
  - label: Use Vitest
    description: Shares Vite's configuration; fewer plugins exist.
    rules:
      - {forbid: '"jest"', in: ["**/package.json"]}
  - label: Use Jest
    description: The largest ecosystem; needs its own transform set-up.
recommendation:
  option_index: 0
  rationale: The app already builds with Vite.
modules: [web]
