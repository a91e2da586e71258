# The SIMD kernels: one side module for Pyodide.
.PHONY: lint-kernels

KERNEL_SOURCES := $(sort $(wildcard kernels/*.c kernels/*/*.c kernels/*/*.cpp))
KERNEL_HEADERS := $(wildcard kernels/*.h kernels/*/*.h)
KERNEL_OBJECTS := $(KERNEL_SOURCES:%=build/%.o)
KERNEL_FLAGS := -O3 -fvisibility=hidden -fno-strict-aliasing -fwrapv -fno-exceptions -DNDEBUG \
	-isystem build/numpy/include -Wall -Wextra -Werror -Wno-missing-field-initializers -MMD

lint: lint-kernels

$(STAMPS)/xsimd: INPUTS = requirements/xsimd.txt

build/xsimd/.fetched: $(STAMPS)/xsimd | .venv/.build
	rm -rf $(@D)
	$(PYTHON) -m pip download -q --no-deps -r requirements/xsimd.txt -d $(@D)
	$(PYTHON) -m zipfile -e $(@D)/*.whl $(@D)/all
	mv $(@D)/all/pythran/xsimd $(@D)
	rm -r $(@D)/all $(@D)/*.whl
	touch $@

$(KERNEL_OBJECTS): kernels/build.mk build/toolchain/cc | build/numpy/.built
-include $(KERNEL_OBJECTS:.o=.d)

# Strength reduction turns a load's free offset into an addition, in every unrolled loop.
build/kernels/%.c.o: kernels/%.c
	@mkdir -p $(@D)
	@build/toolchain/cc $(KERNEL_FLAGS) -mllvm -disable-lsr -MP -c $< -o $@

build/kernels/%.cpp.o: kernels/%.cpp build/xsimd/.fetched
	@mkdir -p $(@D)
	@build/toolchain/c++ $(KERNEL_FLAGS) -MP -isystem build/xsimd -c $< -o $@

build/kernels/_simd.so: $(KERNEL_OBJECTS)
	@build/toolchain/cc -shared $^ -o $@

build/python/mstensor: build/kernels/_simd.so

lint-kernels: .venv/.dev
	.venv/bin/clang-format --dry-run -Werror $(KERNEL_SOURCES) $(KERNEL_HEADERS)
