PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book pdf serve test test-quick stale lint wheel benchmarks requirements

book: .venv/ready
	$(BIN)/jupyter-book build --warningiserror --keep-going .
	@echo "Run 'make serve' to read it. Opened from disk, it cannot run the exercises."

pdf: .venv/ready
	test -n "$$NPB_CHROMIUM" || command -v chromium || command -v google-chrome \
		|| $(BIN)/playwright install chromium
	NPB_PDF=1 $(MAKE) book

serve:
	@test -f _build/html/index.html || $(MAKE) book
	$(PYTHON) -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

test: .venv/ready
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile --durations 20 $(ONLY)

test-quick: .venv/ready
	$(BIN)/pytest --quick --numprocesses auto

stale: .venv/ready
	$(BIN)/python -m book.experiments.sources

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel: .venv/ready
	$(BIN)/uv build --quiet --clear --wheel --python .venv --out-dir dist

benchmarks: .venv/ready
	$(BIN)/uv pip install --quiet --python .venv --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks $(ONLY)

requirements: .venv/ready
	$(BIN)/uv pip compile pyproject.toml --extra book --extra dask --extra test --universal \
		--python-version 3.11 --no-annotate --no-header --quiet --output-file requirements.txt
	echo "-e ." >> requirements.txt

.venv/ready: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$$(grep '^uv==' requirements.txt)"
	$(BIN)/uv pip install --quiet --python .venv --requirements requirements.txt
	touch $@
