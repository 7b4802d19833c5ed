PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint pytest wheel-test bundle bundle-test examples bench faults sample-run samples pdfa clean

# Cases start in the order given. A short one goes first, so that its report comes early.
run: .venv/.installed
	$(BIN)/harness run cases/loca.yaml cases

test: lint pytest

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

pytest: .venv/.installed-test
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4

wheel-test: .venv/.installed-test
	bash tests/try_wheel.sh

bundle:
	bash bundle/build.sh $(PYTHON)

bundle-test: bundle
	bash bundle/try.sh $(PYTHON)

examples: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[examples]'
	$(PYTHON) -m venv examples/neuraloperator/.venv
	examples/neuraloperator/.venv/bin/pip install --quiet --constraint constraints.txt torch neuraloperator
	bash examples/run.sh

# Installed libraries have their bytecode, so the harness gets its own too.
bench: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m compileall -q harness
	$(BIN)/python benchmarks/measure.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/solvers.py
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/timing_gate.py
	$(BIN)/python benchmarks/hot_leg.py
	$(BIN)/python benchmarks/wall_case.py
	$(BIN)/python benchmarks/operators.py
	$(BIN)/python benchmarks/steps.py
	$(BIN)/python benchmarks/readers.py
	$(BIN)/python benchmarks/campaign.py
	$(BIN)/python benchmarks/scale.py

faults: .venv/.installed
	$(BIN)/python benchmarks/faults.py

sample-run: .venv/.installed
	rm -rf build/samples
	$(BIN)/harness run cases/loca.yaml cases/hot-leg.yaml --out build/samples

# Needs pdftoppm, from poppler-utils.
samples: sample-run
	cp build/samples/loca/report.pdf reports/samples/wall.pdf
	cp build/samples/hot-leg/report.pdf reports/samples/hot-leg.pdf
	$(BIN)/python reports/samples/picture.py

# Needs verapdf, from conda-forge.
pdfa: sample-run
	bash tests/try_pdfa.sh

# Evidence under reports/ is left alone.
clean:
	rm -rf .harness-cache build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv || { rm -rf .venv; echo "On Debian or Ubuntu: sudo apt-get install python3-venv"; exit 3; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test]'
	@touch $@ .venv/.installed
