PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
BASE := build/base
FIRST := build/first
GENERAL := build/general
RECIPE := .teacher/bin/python -m recipe
data = $(or $(DATA),$(error Give the data folder: make $@ DATA=folder))

.PHONY: demo test bench accuracy base general

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt --editable .
	touch $@

demo: .venv/installed
	$(BIN)/vnner train data/train.conll --dev data/dev.conll -o $(DEMO)/model --epochs 40 --overwrite
	$(BIN)/vnner evaluate data/test.conll -m $(DEMO)/model --train data/train.conll --report $(DEMO)/report.html
	$(BIN)/vnner predict data/questions.txt -m $(DEMO)/model

test: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

.peers/installed:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet python-crfsuite==0.9.12 spacy==3.8.21 underthesea==9.5.0
	touch $@

bench: .venv/installed .peers/installed
	$(BIN)/python -m benchmarks.speed $(data) $(TABLES)
	$(if $(TABLES),,$(BIN)/python -m benchmarks.labelling $(data) serve)

accuracy: .venv/installed .teacher/installed
	$(BIN)/python -m benchmarks.accuracy $(data) $(TABLES)

$(BASE)/text.npz: | .venv/installed
	$(BIN)/python -m recipe.base.text $(data) $(BASE)

$(BASE)/lexicon.safetensors: $(BASE)/text.npz
	$(BIN)/python -m recipe.base.lexicon $(BASE)

$(BASE)/real: $(wildcard recipe/labels/real/*) | .venv/installed
	$(BIN)/python -m recipe.real $(data)
	mkdir -p $(BASE) && touch $@

$(FIRST)/model.json: $(BASE)/lexicon.safetensors | $(BASE)/real
	$(BIN)/python -m recipe.first $(data) $< $(FIRST)

# Left to itself, glibc gives each step's memory back to the system, which costs a sixth of the time.
base general: export MALLOC_MMAP_MAX_ = 0
base general: export MALLOC_TRIM_THRESHOLD_ = 2000000000

base: $(FIRST)/model.json
	$(BIN)/python -m recipe.base.pretrain $(BASE) $(FIRST) vnner/base

.teacher/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .teacher
	.teacher/bin/pip install --quiet -c requirements.txt -e . openpyxl transformers==5.27.1
	touch $@

# After an interruption, the teacher and its pseudo-labels resume from their last finished part.
$(GENERAL)/teacher/config.json: $(FIRST)/model.json | .teacher/installed
	test -d $(data)/general || $(RECIPE).public $(data)
	rm -rf $(GENERAL)/pseudo_labels
	$(RECIPE).general.teacher $(data) $(FIRST) $(@D)

$(GENERAL)/pseudo_labels/done: $(GENERAL)/teacher/config.json
	$(RECIPE).general.pseudo_labels $(data) $(FIRST) $(<D) $(@D)
	touch $@

general: $(GENERAL)/pseudo_labels/done
	$(RECIPE).general.student $(data) $(FIRST) $(<D) $(GENERAL) vnner/general
	$(RECIPE).score $(data)
