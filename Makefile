PYTHON ?= python3
BIN := .venv/bin
QUICK := adopt plans questions conflicts formats binding service compatibility

.PHONY: setup demo test hosts quick docs bench pins

setup: .venv/ready

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: setup
	@$(BIN)/python scripts/demo.py

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest --numprocesses auto --dist worksteal --ignore tests/real_hosts

# The real coding hosts, sealed, against a scripted model. tests/real_hosts/install fetches them.
hosts: setup
	$(BIN)/pytest --numprocesses auto --dist worksteal tests/real_hosts

quick: setup
	$(BIN)/ruff check .
	$(BIN)/python -m pytest --quiet --numprocesses auto -p tests.quick $(addprefix tests/,$(QUICK))

docs: setup
	$(BIN)/python scripts/command_reference.py > docs/commands.md
	$(BIN)/python scripts/tool_listing.py > src/decisionpack/mcp/tools.json
	$(BIN)/python scripts/plugins.py

bench: setup
	status=0; for script in benchmarks/speed_*.py; do $(BIN)/python $$script || status=1; done; exit $$status

# Records what is installed. To upgrade, install the newer versions first.
pins:
	$(BIN)/python -m pip list --format freeze --exclude decisionpack --exclude pip --exclude setuptools --exclude uv > constraints.txt
