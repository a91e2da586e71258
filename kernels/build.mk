# The SIMD kernels: one side module for Pyodide. Zig's cache spares unchanged files.
.PHONY: lint-kernels numpy-tests

KERNEL_SOURCES := $(sort $(wildcard kernels/*.c kernels/*/*.c kernels/*/*.cpp))
KERNEL_HEADERS := $(wildcard kernels/*.h kernels/*/*.h)
KERNEL_OBJECTS := $(KERNEL_SOURCES:%=build/%.o)
ZIG := ZIG_GLOBAL_CACHE_DIR=$(CURDIR)/.tools/zig ZIG_LOCAL_CACHE_DIR=$(CURDIR)/.tools/zig $(PYTHON) -m ziglang
# Without contraction and relaxed SIMD, every engine gives the same bits. WASI only lends headers.
KERNEL_FLAGS := -target wasm32-wasi -mcpu=generic+simd128 -O3 -g0 -fPIC -fvisibility=hidden \
	-ffp-contract=off -fno-strict-aliasing -fwrapv -fno-sanitize=all -fno-stack-protector \
	-fno-exceptions -DNDEBUG -Wall -Wextra -Werror -Wno-missing-field-initializers

lint: lint-kernels

$(STAMPS)/kernels: INPUTS = kernels
$(STAMPS)/xsimd: INPUTS = requirements/xsimd.txt

build/xsimd/.fetched: $(STAMPS)/xsimd | .venv/.build
	rm -rf $(@D)
	$(PYTHON) -m pip download -q --no-deps -r requirements/xsimd.txt -d $(@D)
	$(PYTHON) -m zipfile -e $(@D)/*.whl $(@D)/all
	mv $(@D)/all/pythran/xsimd $(@D)
	rm -r $(@D)/all $(@D)/*.whl
	touch $@

build/kernels/%.c.o: $(STAMPS)/kernels .venv/.build
	@mkdir -p $(@D)
	@$(ZIG) cc $(KERNEL_FLAGS) -c kernels/$*.c -o $@

build/kernels/%.cpp.o: $(STAMPS)/kernels .venv/.build build/xsimd/.fetched
	@mkdir -p $(@D)
	@$(ZIG) c++ $(KERNEL_FLAGS) -isystem build/xsimd -c kernels/$*.cpp -o $@

build/kernels/_simd.so: $(KERNEL_OBJECTS)
	@$(ZIG) wasm-ld --experimental-pic -shared --unresolved-symbols=import-dynamic --strip-all \
		--compress-relocations $^ -o $@

build/python/mstensor: build/kernels/_simd.so

lint-kernels: .venv/.dev
	.venv/bin/clang-format --dry-run -Werror $(KERNEL_SOURCES) $(KERNEL_HEADERS)

numpy-tests: build/kernels/_simd.so build/wheels/.fetched node_modules/.installed .venv/.dev
	$(PYTHON) -m tests.numpy_suite $(ONLY)
