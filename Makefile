# make                 poet-opt, from the MPI, PETSc and HDF5 that it finds (doc/install.md)
# make MOOSE_DIR=...   poet-opt as a MOOSE application
# make example         installs what is missing, builds, and runs the 2D dolomite example
# make test            the same for the tests; see config/tasks.mk for these and other tasks

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:

include config/compiler.mk config/petsc.mk config/hdf5.mk config/exodus.mk
include config/phreeqcrm.mk
include config/check.mk

objects = $(patsubst %.C,build/%.o,$(1))

# The engine knows no host. A host links $(ENGINE) and $(ENGINE_LIBS).
ENGINE_OBJECTS := $(call objects,$(filter-out src/standalone/% src/moose/% src/library/%,\
  $(wildcard src/*/*.C src/*/*/*.C)))
ENGINE := build/libpoet-engine.a dht_lib/libdht.a
ENGINE_CPPFLAGS = -Iinclude -Idht_lib/include $(PETSC_CPPFLAGS) $(HDF5_CPPFLAGS) $(MPI_CPPFLAGS)
ENGINE_LIBS = $(PHREEQCRM_LIBS) $(PETSC_LIBS) $(HDF5_LIBS) -lxxhash -licuuc -pthread
STANDALONE_SOURCES := $(wildcard src/standalone/*.C src/standalone/*/*.C)
STANDALONE_OBJECTS := $(call objects,$(filter-out %/main.C $(EXODUS_UNUSED),$(STANDALONE_SOURCES)))
COMPILE_FLAGS = $(ENGINE_CPPFLAGS) $(EXODUS_CPPFLAGS) $(CPPFLAGS) $(POET_CXXFLAGS) $(CXXFLAGS)
LINK = $(CXX) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(EXODUS_LIBS) $(ENGINE_LIBS)

METHOD ?= opt
PROGRAM := poet-$(if $(MOOSE_DIR),$(METHOD),opt)

.PHONY: all engine unit clean FORCE
all: $(PROGRAM)
engine: $(ENGINE)

build/flags: FORCE | check
	@$(call remember,$@,$(CXX) $(COMPILE_FLAGS))
build/host: FORCE
	@$(call remember,$@,$(or $(MOOSE_DIR),standalone $(EXODUS)))

build/%.o: %.C build/flags
	@mkdir -p $(@D)
	$(call say,compile $<)$(CXX) $(COMPILE_FLAGS) $(FOLDER_FLAGS) -MMD -MP -c $< -o $@

CHEMISTRY_OBJECTS := $(filter build/src/reactor/phreeqc/%,$(ENGINE_OBJECTS))
$(CHEMISTRY_OBJECTS): FOLDER_FLAGS = $(PHREEQCRM_CPPFLAGS) -ffunction-sections
# The compiler does not list PhreeqcRM's headers, which it reads as the system's
$(CHEMISTRY_OBJECTS): $(PHREEQCRM_LIB) build/phreeqcrm-folder
build/phreeqcrm-folder: FORCE
	@$(call remember,$@,$(PHREEQCRM_DIR))

build/libpoet-engine.a: $(ENGINE_OBJECTS)
build/libpoet-standalone.a: $(STANDALONE_OBJECTS) build/host
build/libpoet-%.a:
	$(call say,archive $@)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

dht_lib/libdht.a: FORCE | check
	@$(MAKE) -s -C dht_lib MPICC='$(CC)' libdht.a

ifdef MOOSE_DIR
include config/moose.mk
else
poet-opt: build/src/standalone/main.o build/libpoet-standalone.a $(ENGINE) build/host
	$(call say,link $@)$(LINK)
endif

# `make unit` links all GoogleTest tests as build/unit-all; `make unit FOLDER=cache` only those of
# test/unit/cache, as build/unit-cache
UNIT_OBJECTS := $(call objects,test/unit/main.C $(wildcard test/unit/$(or $(FOLDER),*)/*.C))
UNIT_HOST := $(if $(filter-out standalone skewed,$(FOLDER)),,build/libpoet-standalone.a)
UNIT := build/unit-$(or $(FOLDER),all)
$(UNIT_OBJECTS): FOLDER_FLAGS = -O0 -Wp,-U_FORTIFY_SOURCE -Itest/unit
PHREEQC_TEST_OBJECTS := $(filter $(foreach f,basic nonideal quantities,build/test/unit/$f/%),$(UNIT_OBJECTS))
$(PHREEQC_TEST_OBJECTS): FOLDER_FLAGS += $(PHREEQCRM_CPPFLAGS)
$(PHREEQC_TEST_OBJECTS): | $(PHREEQCRM_LIB)
unit: $(UNIT)
$(UNIT): $(UNIT_OBJECTS) $(UNIT_HOST) $(ENGINE)
	$(call say,link $@)$(LINK) -lgtest

clean:
	rm -rf poet-opt build/src build/test build/unit-* build/libpoet* build/library build/wheel
	$(MAKE) -s -C dht_lib clean

include config/tasks.mk
-include $(wildcard $(addprefix build/,src/*/*.d src/*/*/*.d test/unit/*.d test/unit/*/*.d))
