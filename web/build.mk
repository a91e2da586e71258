# The workbench. Its libraries have a package.json of their own, which `make package` never installs.
.PHONY: lint-workbench

build: dist/workbench/index.html
lint: lint-workbench

$(STAMPS)/web-tools: INPUTS = web/package-lock.json
$(STAMPS)/web: INPUTS = web/src web/python web/samples web/build.mjs web/tsconfig.json docs/workbench.md

web/node_modules/.installed: $(STAMPS)/web-tools
	cd web && npm ci --ignore-scripts --include=dev --loglevel=error
	touch $@

dist/workbench/index.html: $(STAMPS)/web web/node_modules/.installed node_modules/.installed
	node web/build.mjs

# The scripts in web/samples import libraries that only their own environments have.
lint-workbench: .venv/.dev web/node_modules/.installed build/types/.checked
	$(NODE_BIN)/tsc -p web
	.venv/bin/mypy web/python
	.venv/bin/mypy --ignore-missing-imports --cache-dir .mypy_cache/samples web/samples
