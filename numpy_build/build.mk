# Our NumPy, and the compiler that it shares with the kernels.
.PHONY: lint-numpy numpy-tests

lint: lint-numpy

$(STAMPS)/toolchain: INPUTS = numpy_build/toolchain.py requirements/dev.txt node_modules/pyodide/package.json
$(STAMPS)/toolchain: | node_modules/.installed
$(STAMPS)/numpy: INPUTS = numpy_build
$(STAMPS)/published: INPUTS = requirements/published.txt

build/toolchain/cc: $(STAMPS)/toolchain | .venv/.build
	$(PYTHON) -m numpy_build.toolchain $(@D)

build/numpy/.built: $(STAMPS)/numpy $(STAMPS)/toolchain | .venv/.build
	$(PYTHON) -m numpy_build $(@D)
	touch $@

build/python/numpy: build/numpy/.built

# For tests and benchmarks: dist/ holds none of these.
build: build/published/.fetched
build/published/.fetched: $(STAMPS)/published | .venv/.build
	rm -rf $(@D)
	$(WASM_DOWNLOAD) -r requirements/published.txt -d $(@D)
	touch $@

lint-numpy: .venv/.dev
	.venv/bin/clang-format --dry-run -Werror $(shell find numpy_build/src -name '*.[ch]' -o -name '*.cpp')

numpy-tests: build .venv/.dev
	$(PYTHON) -m tests.numpy_suite $(ONLY)
