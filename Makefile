# Each target sets up all that it needs inside the checkout: .tools/, .venv/ and node_modules/.
# Only the built NumPy goes elsewhere, into the user's cache.
.PHONY: demo test check lint build package bench fuzz lock clean FORCE
.DELETE_ON_ERROR:

PORT ?= 8000
UV := .tools/uv/bin/uv
PYTHON := .venv/bin/python
NODE_BIN := node_modules/.bin
STAMPS := build/stamps
BUNDLES := $(addprefix build/python/,stdlib numpy mstensor translator micropip timezones)
PYTEST = $(PYTHON) -m pytest $(if $(ONLY),-k "$(ONLY)",-n 2 --dist loadfile --no-loadscope-reorder)
WASM_DOWNLOAD = $(PYTHON) -m pip download -q --no-deps --only-binary=:all: --python-version 3.14 \
	--platform pyemscripten_2026_0_wasm32
QUICK_TESTS := tests/unit tests/e2e/test_tensor.py tests/e2e/test_main_job.py

demo: build
	$(PYTHON) scripts/serve.py dist --port $(PORT) --page workbench/

test: lint build
	$(PYTEST)

# The inner loop. ONLY= reaches every test, here too.
check: lint build
	$(PYTEST) --starts=cold $(if $(ONLY),,$(QUICK_TESTS))

lint: .venv/.dev node_modules/.installed build/types/.checked
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	$(NODE_BIN)/biome ci --error-on-warnings

build: package

package: dist/index.js dist/NOTICE

bench: build .venv/.dev
	$(PYTHON) -m tests.bench $(ONLY)

fuzz: .venv/.dev
	$(UV) pip install -q --python .venv atheris==3.1.0
	$(PYTHON) -m tests.fuzz $(ONLY)

clean:
	rm -rf build dist

# After a change to the dependencies in pyproject.toml.
lock: $(UV)
	$(UV) pip compile -q --universal --python-version 3.14 --no-header --no-annotate \
		pyproject.toml --group build --group dev -o requirements/dev.txt

# What each step is made from.

$(STAMPS)/python-tools: INPUTS = requirements/dev.txt
$(STAMPS)/node-tools: INPUTS = package-lock.json
$(STAMPS)/wheels: INPUTS = requirements/wasm.txt
$(STAMPS)/bundler: INPUTS = scripts/bundle_python.py
$(STAMPS)/py_src: INPUTS = py_src pyproject.toml package.json README.md
$(STAMPS)/js: INPUTS = js tsconfig.json $(wildcard scripts/*.mjs)
$(STAMPS)/licenses: INPUTS = LICENSE NOTICE licenses scripts/collect_licenses.py
$(STAMPS)/%: FORCE
	@scripts/stamp.sh $@ $(INPUTS)

# Tools.

$(UV):
	python3 -m venv .tools/uv
	.tools/uv/bin/pip install -q uv==0.13.15

.venv/.build: $(STAMPS)/python-tools | $(UV)
	python=$$(scripts/find_python.sh) && $(UV) venv -q --allow-existing --python "$$python" .venv
	$(UV) pip install -q --python .venv -c requirements/dev.txt -r pyproject.toml --group build
	touch $@

.venv/.dev: .venv/.build
	$(UV) pip install -q --python .venv -r requirements/dev.txt
	touch $@

# Under `npm install`, whose prepare script runs this file, npm has just put them all there.
node_modules/.installed: $(STAMPS)/node-tools
	[ ! -e $@ ] && npm ls --include=dev >/dev/null 2>&1 || \
		npm ci --ignore-scripts --include=dev --loglevel=error
	touch $@

# dist/.

build/wheels/.fetched: $(STAMPS)/wheels | .venv/.build
	rm -rf $(@D)
	$(WASM_DOWNLOAD) -r requirements/wasm.txt -d $(@D)
	touch $@

build/python/stdlib: node_modules/.installed
build/python/mstensor build/python/translator: $(STAMPS)/py_src
$(BUNDLES): $(STAMPS)/bundler build/wheels/.fetched .venv/.build
	@mkdir -p $(@D)
	$(PYTHON) scripts/bundle_python.py $(@F) $@

build/types/.checked: $(STAMPS)/js node_modules/.installed
	rm -rf $(@D)
	$(NODE_BIN)/tsc
	touch $@

dist/index.js: $(BUNDLES) build/types/.checked
	node scripts/build.mjs

dist/NOTICE: dist/index.js $(STAMPS)/licenses
	$(PYTHON) scripts/collect_licenses.py

include */build.mk
