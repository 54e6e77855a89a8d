# `make help` lists the targets and the variables.
ifeq ($(origin CC),default)
CC := mpicc
endif
CFLAGS ?= -O3 -g
ARCH ?= -march=native
BUILD ?= build
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*MINIBEM_VERSION "\(.*\)"/\1/p' include/minibem.h)
# Increase the number when a program that was linked against the last release would break.
SONAME := libminibem.so.0
JOB_COUNT := $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(JOB_COUNT))

# Expanded on use, so that `make setup demo` sees what setup has just installed. A package without
# a .pc file, such as Fedora's OpenBLAS, gets the conventional flags.
PACKAGES := openblas jansson
get_cflags = $(shell for name in $(1); do \
  pkg-config --cflags $$name 2>/dev/null || echo -I/usr/include/$$name; done)
get_libs = $(shell for name in $(1); do pkg-config --libs $$name 2>/dev/null || echo -l$$name; done)
INCLUDES = -D_GNU_SOURCE -Iinclude -Isrc $(patsubst -I%,-isystem %,$(call get_cflags,$(PACKAGES))) $(CPPFLAGS)
LIBRARIES = $(call get_libs,$(PACKAGES)) -lm -ldl $(LDLIBS)
# No -ffast-math: it would remove the checks for NaN.
LANGUAGE := -std=c11 -fopenmp -fno-math-errno -fno-trapping-math -ffp-contract=fast
# The program and both libraries share their objects. Without interposition, calls are still inlined.
PIC := -fPIC -fno-semantic-interposition
# GCC before 12 wrongly reports missing fields in a designated initializer with a compound literal.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-psabi \
  $(if $(filter 8 9 10 11,$(shell $(CC) -dumpversion 2>/dev/null | cut -d. -f1)),-Wno-missing-field-initializers)
COMPILE = $(CC) $(LANGUAGE) $(PIC) $(WARNINGS) $(ARCH) $(CFLAGS)
LINK_INPUTS = $(filter %.o %.a,$^)
LINK_ARGUMENTS = $(LDFLAGS) -o $@ $(LINK_INPUTS) $(LIBRARIES)
LINK = $(COMPILE) $(OFFLOAD) $(DEVICE_OBJECTS) $(LINK_ARGUMENTS)

# docs/gpu.md names the toolchain.
ifeq ($(GPU),1)
export OMPI_CC ?= clang-19
export MPICH_CC ?= clang-19
GPU_ARCH ?= sm_90
OFFLOAD := --offload-arch=$(GPU_ARCH) $(CUDA_PATH:%=--cuda-path=%)
override CPPFLAGS += -DMINIBEM_OFFLOAD=$(GPU_ARCH)
# Clang ignores device code that is only in an archive.
DEVICE_OBJECTS = $(call objects,$(wildcard src/storage/device/*.c))
# CUDA mode keeps local arrays in registers; 4 teams on a multiprocessor leave a thread 128 of them.
$(BUILD)/src/storage/device/%.o: private COMPILE += $(OFFLOAD) -fopenmp-cuda-mode -Xcuda-ptxas --minnctapersm=4
endif

FIND_FILES := find . \( -name .git -o -path './build*' -o -path './$(BUILD)' \) -prune -o -type f
FILES := $(sort $(patsubst ./%,%,$(shell $(FIND_FILES) -print)))
C_FILES := $(filter %.c %.h,$(FILES))
# It needs the headers of CUDA, so only its benchmark compiles it.
CUDA_FILES := run/benchmark/cublas_gemv.c
PYTHON_FILES := $(filter %.py,$(FILES))
SCRIPTS = $(shell $(FIND_FILES) -exec awk \
  'FILENAME ~ /\.sh$$/ || /^.!.*[ \/](ba)?sh$$/ { print FILENAME } { nextfile }' {} +)

# A file named *_real.c is compiled twice, in single and in double precision (src/base/real.h).
objects = $(1:%.c=$(BUILD)/%.o) $(patsubst %.c,$(BUILD)/%.double.o,$(filter %_real.c,$(1)))
PROGRAM_OBJECTS := $(call objects,$(filter src/cli/%.c src/output/%.c,$(FILES)))
LIBRARY_OBJECTS := $(filter-out $(PROGRAM_OBJECTS),$(call objects,$(filter src/%.c,$(FILES))))
UNIT_TESTS := $(basename $(call objects,$(filter tests/unit/test_%.c,$(FILES))))
TOOLS := $(patsubst run/benchmark/%.c,$(BUILD)/%,$(filter-out $(CUDA_FILES),$(filter run/benchmark/%.c,$(FILES))))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(filter docs/%.c,$(FILES)))
# With `setup` among the goals, nothing is compiled before it has finished.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

export CC CFLAGS
export MINIBEM := $(abspath $(BUILD))/minibem

.PHONY: all help setup demo scenarios bench test-programs test test-long test-slurm test-toolchains \
  test-clang test-gcc8 test-races fuzz install dist lint lint-format lint-shell lint-python format clean FORCE
.SECONDARY:

all: $(BUILD)/minibem $(BUILD)/$(SONAME) ## build the program and the shared library (the default)

$(BUILD)/minibem: $(PROGRAM_OBJECTS) $(BUILD)/libminibem.a
	$(LINK)

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) include/minibem.map $(BUILD)/link-flags
	$(COMPILE) $(OFFLOAD) -shared -Wl,-soname,$(SONAME),--version-script=include/minibem.map,--as-needed $(LINK_ARGUMENTS)

# Internal archives. That of the program's modules serves the unit tests and the fuzzer.
$(BUILD)/libminibem.a: $(LIBRARY_OBJECTS)
$(BUILD)/libprogram.a: $(filter-out %/main.o,$(PROGRAM_OBJECTS))
$(BUILD)/libminibem.a $(BUILD)/libprogram.a: $(BUILD)/link-flags
	@$(RM) $@
	$(AR) rcs $@ $(LINK_INPUTS)

$(UNIT_TESTS): %: %.o $(BUILD)/libprogram.a $(BUILD)/libminibem.a
	$(LINK) $(call get_libs,cmocka)

$(BUILD)/tests/unit/test_api: private LIBRARIES += -Wl,--wrap=posix_memalign
# cmocka 2 deprecates assertions whose replacements cmocka 1 lacks.
$(BUILD)/tests/unit/%.o: private WARNINGS += -Wno-deprecated-declarations

$(TOOLS): $(BUILD)/%: $(BUILD)/run/benchmark/%.o $(BUILD)/libminibem.a
	$(LINK)

$(EXAMPLES): %: %.o $(BUILD)/libminibem.a
	$(LINK)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) -MMD -MP -c -o $@ $<

$(BUILD)/%.double.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) -DREAL_IS_DOUBLE -MMD -MP -c -o $@ $<

# The code that runs before main is preprocessed for the target processor, but compiled for any.
$(BUILD)/src/cli/processor_check.o $(BUILD)/src/cli/blas_startup.o: $(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) -MMD -MP -MT $@ -E -o $(@:.o=.i) $<
	$(filter-out -m% -x%,$(COMPILE)) -w -c -o $@ -x c $(@:.o=.i)

# $(call update_file,TEXT) rewrites the target, and so outdates its dependents, only if TEXT differs.
update_file = mkdir -p $(@D) && { echo $(1) | cmp -s - $@ || echo $(1) >$@; }

$(BUILD)/flags: FORCE | $(AFTER_SETUP)
	@checksum=$$(run/check-toolchain $(COMPILE) $(INCLUDES)) && \
	  $(call update_file,$(COMPILE) $(CPPFLAGS) $$checksum)

# For the provenance in reports. Outside a git checkout the commit is empty.
$(BUILD)/src/output/provenance.o: $(BUILD)/provenance
$(BUILD)/src/output/provenance.o: private COMPILE += @$(BUILD)/provenance
$(BUILD)/provenance: FORCE
	@commit=$$([ ! -e .git ] || git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null); \
	  $(call update_file,"'-DBUILD_FLAGS=\"$(strip $(subst ',,$(subst ",,$(LANGUAGE) $(ARCH) $(CFLAGS))))\"' '-DBUILD_COMMIT=\"$$commit\"'")

# The list of objects is here so that a deleted source leaves the archives.
$(BUILD)/link-flags: FORCE | $(AFTER_SETUP)
	@$(call update_file,$(LDFLAGS) $(LIBRARIES) $(PROGRAM_OBJECTS) $(LIBRARY_OBJECTS))

setup: ## install the packages that are missing (Debian, Ubuntu), or name them
	@run/setup

demo: all ## solve a case in two modes under mpirun, and compare with the serial reference
	@run/demo

scenarios: all ## show what overlap wins back, on emulated slow networks (minutes, 4 GiB)
	@run/scenarios

bench: all $(TOOLS) ## measure the figures of docs/performance.md; SECTIONS may name some
	@run/setup time
	@run/benchmark/run $(SECTIONS)

test-programs: all $(UNIT_TESTS) $(TOOLS) $(EXAMPLES) $(call objects,$(filter tests/%.c,$(FILES)))

test: test-programs ## run the tests; SHARED=dir adds the checks on public meshes
	@tests/run $(UNIT_TESTS)

test-long: test-programs ## the same, with more combinations of options and the slow checks
	@LONG=1 tests/run $(UNIT_TESTS)

test-slurm: all ## submit the batch scripts to a private SLURM
	@run/setup slurmctld slurmd slurm-client munge
	@tests/slurm/run

# Clang has libFuzzer, and the ThreadSanitizer that understands LLVM's OpenMP runtime.
WITH_CLANG = OMPI_CC=clang MPICH_CC=clang $(MAKE) BUILD=$(BUILD)/$@

fuzz: all $(TOOLS) ## fuzz each parser under the sanitizers, for FUZZ_SECONDS (600)
	@run/setup clang libclang-rt-dev libomp-dev
	+$(WITH_CLANG) CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
	  $(BUILD)/$@/fuzzer
	@tests/fuzz/run $(BUILD)/$@/fuzzer

$(BUILD)/fuzzer: $(call objects,$(filter tests/fuzz/%.c,$(FILES))) $(BUILD)/libprogram.a $(BUILD)/libminibem.a
	$(LINK) -fsanitize=fuzzer

REGRESSION = test SUITES='$(or $(SUITES),regression)'

# Debian keeps each build of OpenBLAS in a directory of its own.
test-toolchains: all ## run the regression with MPICH, clang, OpenBLAS on OpenMP, GCC 8, and portable
	@run/setup mpich libmpich-dev libopenblas-openmp-dev
	LD_LIBRARY_PATH=$$(echo /usr/lib/*/openblas-openmp) SUITES=regression tests/run
	+MPIRUN=mpirun.mpich $(MAKE) BUILD=$(BUILD)/mpich CC=mpicc.mpich $(REGRESSION)
	+$(MAKE) BUILD=$(BUILD)/portable ARCH= $(REGRESSION)
	+$(MAKE) test-clang
	+$(MAKE) test-gcc8

test-clang: ## run the regression with Clang
	@run/setup clang libomp-dev
	+$(WITH_CLANG) $(REGRESSION)

# Programs that Debian 12 lacks come from conda-forge, each set in an environment of its own.
CONDA := $(abspath $(BUILD))/conda
$(BUILD)/conda/gcc8/installed: CONDA_PACKAGES := gcc_impl_linux-64=8.5 sysroot_linux-64=2.28 make=4.2.1 \
  openmpi=5 openblas jansson cmocka
$(BUILD)/conda/python/installed: CONDA_PACKAGES := ruff mypy
$(BUILD)/conda/%/installed:
	micromamba create --quiet --yes --prefix "$(CONDA)/$*" --channel conda-forge $(CONDA_PACKAGES)
	@touch $@

test-gcc8: $(BUILD)/conda/gcc8/installed ## run the regression with RHEL 8's GCC, glibc and make, and Open MPI 5
	env -u MAKEFLAGS -u MAKELEVEL PATH="$(CONDA)/gcc8/bin:$$PATH" PKG_CONFIG_PATH="$(CONDA)/gcc8/lib/pkgconfig" \
	  OMPI_CC=x86_64-conda-linux-gnu-gcc \
	  make -j$(JOB_COUNT) BUILD=$(BUILD)/gcc8 CC=mpicc MPIRUN=mpirun $(REGRESSION)

test-races: ## run the modes under Clang's ThreadSanitizer
	@run/setup clang libclang-rt-dev libomp-dev
	+$(WITH_CLANG) CFLAGS='-O1 -g -fsanitize=thread $(filter -W%,$(CFLAGS))' all
	@MINIBEM=$(BUILD)/$@/minibem tests/races/run

# For other programs: one object, in which every name but the public ones is local.
$(BUILD)/public/libminibem.a: $(LIBRARY_OBJECTS) $(BUILD)/link-flags
	@mkdir -p $(@D)
	$(LD) -r -o $(@D)/minibem.o $(LINK_INPUTS)
	objcopy --wildcard --keep-global-symbol='minibem_*' $(@D)/minibem.o
	$(AR) rcs $@ $(@D)/minibem.o

TO = "$(DESTDIR)$(PREFIX)"
install: all $(BUILD)/public/libminibem.a ## install under PREFIX (/usr/local), staged in DESTDIR
	install -D -t $(TO)/bin $(BUILD)/minibem
	install -D -m 644 -t $(TO)/lib $(BUILD)/public/libminibem.a
	install $(BUILD)/$(SONAME) $(TO)/lib/libminibem.so.$(VERSION)
	ln -sf libminibem.so.$(VERSION) $(TO)/lib/$(SONAME)
	ln -sf $(SONAME) $(TO)/lib/libminibem.so
	install -D -m 644 -t $(TO)/include include/*.h
	install -D -m 644 -t $(TO)/share/minibem inputs/*.* docs/*.c
	install -D -m 644 -t $(TO)/share/minibem/meshes inputs/meshes/*
	install -D -m 644 -t $(TO)/share/doc/minibem docs/*
	run/manual >$(BUILD)/minibem.1
	install -D -m 644 -t $(TO)/share/man/man1 $(BUILD)/minibem.1
	sed 's/@VERSION@/$(VERSION)/; s|@BLAS_LIBRARIES@|$(call get_libs,openblas)|' include/minibem.pc.in \
	  >$(BUILD)/minibem.pc
	install -D -m 644 -t $(TO)/lib/pkgconfig $(BUILD)/minibem.pc

dist: ## pack the last commit as a tarball in the build directory
	@mkdir -p $(BUILD)
	git archive --prefix=minibem-$(VERSION)/ --output=$(BUILD)/minibem-$(VERSION).tar.gz HEAD

# The analyser follows fewer paths than by default, which takes a third of the time.
TIDY = clang-tidy --quiet $< -- -x c $(LANGUAGE) $(ARCH) $(INCLUDES) \
  -Xclang -analyzer-config -Xclang max-nodes=25000 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpi-c))

lint: lint-format lint-shell lint-python $(addprefix tidy/,$(filter-out $(CUDA_FILES),$(C_FILES))) ## run clang-tidy, clang-format, shellcheck, ruff and mypy

lint-format: | $(AFTER_SETUP)
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell: | $(AFTER_SETUP)
	@shellcheck -x $(SCRIPTS)

lint-python: $(BUILD)/conda/python/installed
	"$(CONDA)/python/bin/ruff" check --no-cache $(PYTHON_FILES)
	"$(CONDA)/python/bin/mypy" --cache-dir /dev/null --strict --ignore-missing-imports $(PYTHON_FILES)

tidy/%: % | $(AFTER_SETUP)
	@$(TIDY)
	@$(if $(filter %_real.c,$<),$(TIDY) -DREAL_IS_DOUBLE)

format: ## reformat the C files
	clang-format -i $(C_FILES)

clean: ## remove what was built
	$(RM) -r $(BUILD)

help: ## show this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17
	@echo 'Variables: CC, CFLAGS, CPPFLAGS, LDFLAGS, BUILD, PREFIX, DESTDIR, MPIRUN, ARCH (ARCH= builds a portable program), and GPU=1 with GPU_ARCH and CUDA_PATH'

-include $(wildcard $(patsubst %.o,%.d,$(call objects,$(filter %.c,$(FILES)))))
