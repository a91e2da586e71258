# The libraries of `npx mstensor build`, which mypy reads too. The Makefile includes this.
CLI_LIBRARIES := build/cli-libraries/.installed

$(STAMPS)/cli-libraries: INPUTS = requirements/cli.txt

$(CLI_LIBRARIES): $(STAMPS)/cli-libraries | .venv/.build
	rm -rf $(@D)
	$(PYTHON) -m pip install -q --no-deps --no-compile --only-binary=:all: \
		--root-user-action=ignore -r requirements/cli.txt --target $(@D)
	touch $@

dist/index.js lint: $(CLI_LIBRARIES)
