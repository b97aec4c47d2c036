# Shortcuts over CMake. docs/development.md describes each target.
BUILD ?= build
VENV ?= .venv
PYTHON ?= python3
JOBS ?= $(shell nproc)
WERROR ?= OFF
MAKEFLAGS += --no-print-directory

C_FILES = $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cpp' '*.cu')
TOOLS = $(VENV)/installed
# Everything that there is to compile, lightly optimised. With WERROR=ON the other builds give gcc's warnings.
WITH_CLANG = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1 \
	-DOPSMITH_WERROR=ON -DOPSMITH_TESTS=ON -DOPSMITH_BENCH=ON -DOPSMITH_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
# Line numbers are all that a sanitizer's report needs, and full debugging information is slow to compile.
TRACEABLE = -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='$(if $(FULL),-O2,-O1) -g1' -DCMAKE_CXX_FLAGS='-O1 -g1' \
	-DOPSMITH_BRIEF=$(if $(FULL),OFF,ON)
COMMA := ,
# With address randomisation on, the sanitizers cannot lay out their memory under recent kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
IS_X86 = $(filter x86_64,$(shell uname -m))

# The wheel then takes the library's objects from the main build, if it calls the compiler by the same name.
ifneq ($(shell command -v ccache),)
export CMAKE_C_COMPILER_LAUNCHER ?= ccache
export CCACHE_DEPEND ?= 1
endif

# pip is told not to compile all of PyTorch, so Python must keep the bytecode of the part that is imported.
unexport PYTHONDONTWRITEBYTECODE

# $(call compile,FOLDER,CMAKE OPTIONS[,TARGETS])
compile = scripts/build.sh $(1) $(JOBS) "$(3)" -DOPSMITH_WERROR=$(WERROR) $(2)
# $(call ctest,FOLDER,CTEST OPTIONS[,STEP[,LAUNCHER]]) also shows what the tests skipped. With a step, and without FULL, they take a
# sample of the checker's cases: see tests/c/sample.h.
ctest = cd $(1) && OPSMITH_TEST_STEP=$(if $(FULL),1,$(or $(3),1)) nice $(4) \
	ctest --output-on-failure --no-tests=error -j $(JOBS) $(2) && sed -n '/^Skipped /p' Testing/Temporary/LastTest.log
PYTEST = OPSMITH_BUILD=$(BUILD) $(VENV)/bin/python -m pytest -q -n $(JOBS) --dist loadfile

.PHONY: all run test test-build test-c test-python
.PHONY: test-extended test-emulated-build test-emulated test-sanitizers test-aarch64 test-cuda test-python-extended
.PHONY: test-full test-oldest-torch test-opinfo test-mutants test-llama test-npu fuzz wheel dist bench lint format generate clean gpu-deps gpu-check
.PHONY: setup-build setup-generate setup-test setup-extended setup-lint setup-bench setup-llama
# Most targets configure one folder, each in its own way. Only the parts of `test` and `test-extended` are made to run at once.
ifndef SIDE_BY_SIDE
.NOTPARALLEL:
endif

all: setup-build
	@$(call compile,$(BUILD))

run: all
	$(BUILD)/opsmith run --quiet

# The Python tests can start only after the wheel, so the other parts give way to them.
test: setup-test
	@$(MAKE) -j --output-sync=line SIDE_BY_SIDE=1 test-python test-c
	@echo "These were the native build's quick tests. make test-extended runs the others."

# The + lets its progress through, while the other parts' output is held back.
test-build: setup-test
	+@$(call compile,$(BUILD),-DOPSMITH_TESTS=ON)

test-c: test-build
	@$(call ctest,$(BUILD),-LE emulated)

test-python: test-build $(TOOLS)
	@$(MAKE) wheel
	$(PYTEST) -m 'not extended'

# All that `test` leaves. Straight after it, KEEP_WHEEL=1 saves building the same wheel again.
test-extended: setup-extended
	@$(MAKE) -j --output-sync=line SIDE_BY_SIDE=1 test-python-extended test-sanitizers test-emulated test-aarch64

# Some of these tests install from the main build, so they wait until nothing writes to it.
test-python-extended: test-emulated-build test-cuda $(TOOLS)
	@$(if $(KEEP_WHEEL),,$(MAKE) wheel)
	$(PYTEST) -m extended

test-sanitizers: setup-test
	@nice $(call compile,$(BUILD)/asan,-DOPSMITH_TESTS=ON $(TRACEABLE) -DOPSMITH_SANITIZE=address$(COMMA)undefined)
	@$(call ctest,$(BUILD)/asan,-E 'large$(if $(FULL),,|same_bits|suite_ids)',20,$(FIXED_ADDRESSES))
	@nice $(call compile,$(BUILD)/tsan,-DOPSMITH_TESTS=ON $(TRACEABLE) -DOPSMITH_SANITIZE=thread,test_threads)
	@$(call ctest,$(BUILD)/tsan,-R '^threads',,$(FIXED_ADDRESSES))

test-emulated-build: setup-extended
	+@$(call compile,$(BUILD),-DOPSMITH_TESTS=ON $(if $(IS_X86),-DOPSMITH_EMULATED_TESTS=ON))

test-emulated: test-emulated-build
ifneq ($(IS_X86),)
	@$(call ctest,$(BUILD),-L emulated,30)
else
	@echo "Skipped the emulated x86 CPUs: they need an x86-64 host."
endif

test-aarch64: setup-extended
ifneq ($(IS_X86),)
	@nice $(call compile,$(BUILD)/aarch64,-DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/tests/emulated/aarch64.cmake \
		-DOPSMITH_COMMAND=OFF -DOPSMITH_ACLNN=OFF -DOPSMITH_TESTS=ON -DOPSMITH_EMULATED_TESTS=ON -DOPSMITH_WERROR=ON)
	@$(call ctest,$(BUILD)/aarch64,-L emulated,30)
else
	@echo "Skipped the emulated AArch64: it needs an x86-64 host."
endif

wheel: setup-test $(TOOLS)
	rm -rf $(BUILD)/wheel
	CC="$(CC)" $(VENV)/bin/pip wheel -q --no-deps --wheel-dir $(BUILD)/wheel -C cmake.define.OPSMITH_WERROR=$(WERROR) .
	$(VENV)/bin/pip install -q --no-deps --force-reinstall $(BUILD)/wheel/*.whl

# The packages of a release, in dist/. It downloads conda-forge's compilers.
dist: setup-test
	scripts/dist.sh $(abspath $(BUILD))/dist $(PYTHON)

test-opinfo: all $(TOOLS)
	$(VENV)/bin/python tests/command/opinfo_sweep.py $(BUILD)/opsmith $(BUILD)/opinfo $(OPINFO_ARGS)

test-mutants: all $(TOOLS)
	$(VENV)/bin/python tests/mutants/score.py $(BUILD)/opsmith $(BUILD)/mutants $(MUTANTS_ARGS)

# Each in an environment of its own, and so a further download of PyTorch. torch_ops.py refuses anything older than
# the first, and acceleration.py than the second.
OLDEST_TORCH = 2.8.0 2.10.0
test-oldest-torch: $(OLDEST_TORCH:%=test-torch-%)
test-torch-%: setup-test
	$(PYTHON) -m venv $(BUILD)/torch-$*
	$(BUILD)/torch-$*/bin/pip install -q torch==$* -r requirements-dev.txt .
	TORCHDYNAMO_CAPTURE_DYNAMIC_OUTPUT_SHAPE_OPS=1 TORCHDYNAMO_CAPTURE_SCALAR_OUTPUTS=1 \
		$(BUILD)/torch-$*/bin/python -m pytest -q $(shell grep -l '^import torch' tests/python/test_*.py)

test-full: setup-lint
	@$(MAKE) test lint FULL=1
	@$(MAKE) test-extended FULL=1 KEEP_WHEEL=1
	$(BUILD)/tests/test_sqrt full
	$(BUILD)/tests/test_large full
	@$(call compile,$(BUILD)/clang,$(WITH_CLANG))

# llama.cpp's CANN back end, unchanged, on the installed aclnn tree. It downloads the client and a model.
LLAMA = $(abspath $(BUILD))/llama
LLAMA_TREE = $(LLAMA)/prefix/lib/opsmith/cann
IN_LLAMA = cd $(LLAMA) && LD_LIBRARY_PATH=$(LLAMA_TREE)/lib64:$(LLAMA)/lib venv/bin/python $(CURDIR)/tests/llama
test-llama: all setup-llama
	cmake --install $(BUILD) --prefix $(LLAMA)/prefix >/dev/null
	tests/llama/install.sh $(LLAMA) $(LLAMA_TREE) $(PYTHON)
	[ -e $(LLAMA)/q4_0.gguf ] || { $(IN_LLAMA)/convert.py >convert.log 2>&1 || { tail convert.log; false; }; }
	$(IN_LLAMA)/model.py
	$(IN_LLAMA)/backend_ops.py $(LLAMA_ARGS)

# torch_npu, unchanged, on the wheel's tree. It downloads PyTorch, torch_npu and five models.
NPU = $(abspath $(BUILD))/npu
test-npu: setup-test
	tests/npu/install.sh $(NPU)
	$(NPU)/bin/opsmith npu -- $(NPU)/bin/python -m pytest -q -s tests/npu $(NPU_ARGS)

# Compiles and links the back end, for one architecture and as PTX for later ones.
test-cuda: setup-build
ifneq ($(shell command -v nvcc),)
	@$(call compile,$(BUILD)/cuda,-DOPSMITH_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=80 -DOPSMITH_COMMAND=OFF -DOPSMITH_ACLNN=OFF,opsmith_cuda)
else
	@echo "Skipped compiling the CUDA back end: there is no nvcc."
endif

GPU_DEPS ?= gpu-deps
gpu-deps: setup-build
	scripts/gpu_deps.sh $(GPU_DEPS)

gpu-check:
	scripts/gpu_check.sh $(BUILD)/gpu $(GPU_DEPS) $(PYTHON) $(CASES)

FUZZ_SECONDS ?= 600
fuzz: setup-lint all
	@$(call compile,$(BUILD)/fuzz,-DCMAKE_C_COMPILER=clang -DOPSMITH_TESTS=ON -DOPSMITH_ACLNN=OFF -DCMAKE_BUILD_TYPE=RelWithDebInfo \
		-DOPSMITH_SANITIZE=address$(COMMA)undefined$(COMMA)fuzzer-no-link,fuzz_case_reader)
	mkdir -p $(BUILD)/fuzz/corpus && cp examples/cases.json $(BUILD)/fuzz/corpus
	for op in $$($(BUILD)/opsmith ops | grep -o '^[a-z_]*'); do $(BUILD)/opsmith gen $$op --cases 3 >$(BUILD)/fuzz/corpus/$$op; done
	cd $(BUILD)/fuzz && $(FIXED_ADDRESSES) tests/fuzz_case_reader -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=5 \
		-dict=$(CURDIR)/tests/fuzz/words.dict corpus

bench: setup-bench wheel
	$(VENV)/bin/pip install -q -r bench/requirements.txt
	@$(call compile,$(BUILD),-DOPSMITH_BENCH=ON,bench_native)
	OPSMITH_BUILD=$(BUILD) $(VENV)/bin/python -m bench $(BENCH_ARGS)

# clang-tidy also gives clang's own warnings, so nothing is built. Its path analyser takes minutes, and needs FULL.
TIDY_CHECKS = $(if $(FULL),,-checks='-clang-analyzer-*')
lint: setup-lint $(TOOLS)
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	@cmake -S . -B $(BUILD)/clang --log-level=WARNING $(WITH_CLANG) >/dev/null
	run-clang-tidy -quiet $(TIDY_CHECKS) -j $(JOBS) -p $(BUILD)/clang '^(?!.*/site-packages/)' >$(BUILD)/tidy.log 2>&1 \
		|| { cat $(BUILD)/tidy.log; false; }
ifneq ($(IS_X86),)
	clang-tidy --quiet $(TIDY_CHECKS) src/kernels/neon/*.c tests/emulated/suite.c tests/emulated/no_outside.c -- --target=aarch64-linux-gnu -std=c11 -I. -Isrc -Iinclude
endif

format: setup-lint $(TOOLS)
	@clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format .

generate: setup-generate
	@$(call compile,$(BUILD),,opsmith opsmith_command)
	@$(PYTHON) -m scripts.generate $(BUILD)

clean:
	rm -rf $(BUILD)

setup-build setup-generate setup-test setup-extended setup-lint setup-bench setup-llama:
	@scripts/setup.sh $(@:setup-%=%)

# Under a lock, since two runs of make may both want them.
$(TOOLS): requirements-dev.txt
	@echo "Installing the Python tools in $(VENV)"
	@mkdir -p $(VENV)
	flock $(VENV) sh -c '[ $@ -nt $< ] || { $(PYTHON) -m venv $(VENV) && $(VENV)/bin/pip install -q --no-compile -r $< && touch $@; }'
