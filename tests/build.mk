# Outside suites that are too long for `make test`, which runs a part of each.
.PHONY: onnx-tests

onnx-tests: package .venv/.dev
	$(PYTHON) -m tests.onnx_suite $(ONLY)
