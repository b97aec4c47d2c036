# Shortcuts over CMake. docs/development.md describes each target.
BUILD ?= build
VENV ?= .venv
PYTHON ?= python3
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

C_FILES = $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cpp')
TOOLS = $(VENV)/installed
CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS)
STRICT = -DOPSMITH_TESTS=ON -DOPSMITH_WERROR=ON -DOPSMITH_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
COMMA := ,
# With address randomisation on, the sanitizers cannot lay out their memory under recent kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

# $(call compile,FOLDER,CMAKE OPTIONS[,TARGET])
compile = cmake -S . -B $(1) --log-level=WARNING -DCMAKE_TARGET_MESSAGES=OFF --no-warn-unused-cli $(2) \
	&& cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))

.PHONY: all run test test-c test-sanitizers test-python test-full wheel lint format docs clean setup-build setup-test setup-lint
.NOTPARALLEL:

all: setup-build
	$(call compile,$(BUILD))

run: all
	$(BUILD)/opsmith run

test: test-c test-sanitizers test-python

test-c: setup-test
	$(call compile,$(BUILD),-DOPSMITH_TESTS=ON)
	cd $(BUILD) && $(CTEST)

test-sanitizers: setup-test
	$(call compile,$(BUILD)/asan,-DOPSMITH_TESTS=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo -DOPSMITH_SANITIZE=address$(COMMA)undefined)
	cd $(BUILD)/asan && $(FIXED_ADDRESSES) $(CTEST) -E large
	$(call compile,$(BUILD)/tsan,-DOPSMITH_TESTS=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo -DOPSMITH_SANITIZE=thread,test_threads)
	cd $(BUILD)/tsan && $(FIXED_ADDRESSES) $(CTEST) -R threads

wheel: setup-test $(TOOLS)
	rm -rf $(BUILD)/wheel
	$(VENV)/bin/pip wheel -q --no-deps --wheel-dir $(BUILD)/wheel .
	$(VENV)/bin/pip install -q --no-deps --force-reinstall $(BUILD)/wheel/*.whl

test-python: all wheel
	OPSMITH_BUILD=$(BUILD) $(VENV)/bin/python -m pytest -q

test-full: test-c
	$(BUILD)/tests/test_sqrt full
	$(BUILD)/tests/test_large full

lint: setup-lint $(TOOLS)
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(call compile,$(BUILD)/gcc,$(STRICT) -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++)
	$(call compile,$(BUILD)/clang,$(STRICT) -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++)
	run-clang-tidy -quiet -j $(JOBS) -p $(BUILD)/clang '^(?!.*/site-packages/)' >$(BUILD)/tidy.log 2>&1 \
		|| { cat $(BUILD)/tidy.log; false; }

format: setup-lint $(TOOLS)
	@clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format .

docs: all
	$(BUILD)/opsmith ops --markdown >docs/operators.md

clean:
	rm -rf $(BUILD)

setup-build setup-test setup-lint:
	@scripts/setup.sh $(@:setup-%=%)

$(TOOLS): requirements-dev.txt
	@echo "Installing the Python tools in $(VENV)"
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -r requirements-dev.txt
	touch $@
