# The reactor as a library: PhreeqcRM's own class, patched to call src/library (doc/library.md)
#
# make library         libpoet_reactor.so and libpoet_reactor_mpi.so, with their Fortran modules
# make python-package  the package poet_reactor, for the Python of PACKAGE_PYTHON
#
# What uses MPI is compiled twice: with it, and with the one rank of src/library/serial.

.PHONY: library python-package library-check

BUILD ?= build
VARIANTS ?= serial mpi
LIB := $(BUILD)/library
THEIRS := $(LIB)/package/src
PACKAGE := $(LIB)/python/poet_reactor
PACKAGE_PYTHON ?= $(VENV)/bin/python3
PACKAGE_TOOLS ?= $(VENV)/test-requirements.txt
SWIG ?= $(dir $(PACKAGE_PYTHON))swig
# MPI's wrappers would link MPI
SERIAL_CXX ?= $(if $(OMPI_CXX),$(OMPI_CXX),c++)
serial_FC ?= gfortran
mpi_FC ?= mpifort

serial_NAME := poet_reactor
serial_CXX = $(SERIAL_CXX)
serial_FLAGS := -Isrc/library/serial -DUSE_OPENMP -fopenmp
mpi_NAME := poet_reactor_mpi
mpi_CXX = $(CXX)
mpi_FLAGS := -DUSE_MPI $(MPI_CPPFLAGS)

YAML_CPPFLAGS := $(call system_includes,$(shell pkg-config --cflags yaml-cpp 2>/dev/null))
YAML_LIBS := $(call with_rpath,$(or $(shell pkg-config --libs yaml-cpp 2>/dev/null),-lyaml-cpp))
THEIR_CPPFLAGS := -isystem $(THEIRS) $(PHREEQCRM_CPPFLAGS) $(YAML_CPPFLAGS) -DUSE_YAML
THEIR_CXXFLAGS = -std=c++17 -w -fPIC -fno-semantic-interposition -ffp-contract=off -DNDEBUG \
  -DSWIG_SHARED_OBJ -DUSE_PHRQ_ALLOC -DUSE_GZ -Iinclude $(THEIR_CPPFLAGS) $(CPPFLAGS)
# The linker drops what reads and writes POET's own files, and with it the need for ICU and HDF5
LIBRARY_LIBS = $(PHREEQCRM_LIBS) $(YAML_LIBS) -lxxhash -lz -Wl,--gc-sections -Wl,--no-undefined

library-check:
	@printf '#include <%s>\n' yaml-cpp/dll.h xxhash.h zlib.h | \
	  $(SERIAL_CXX) $(YAML_CPPFLAGS) $(CPPFLAGS) -E -x c++ - >/dev/null || { \
	  echo 'The library needs yaml-cpp, xxHash and zlib. On Debian or Ubuntu:'; \
	  echo '  apt install g++ make patch libyaml-cpp-dev libxxhash-dev zlib1g-dev'; exit 1; }

# The files of the package that PHREEQCRM_DIR does not have as they are needed here
$(LIB)/unpacked: config/library/hooks.patch $(PHREEQCRM_LIB) | library-check
	$(call say,unpack the class PhreeqcRM)rm -rf $(LIB)/package && mkdir -p $(LIB)/package
	@tar -xzmf $(PHREEQCRM_DIR)/work/phreeqcrm-*.tar.gz -C $(LIB)/package --strip-components=1 \
	  --no-same-owner --wildcards '*/src/*' '*/swig/*'
	@cd $(THEIRS) && mv IPhreeqcPhast/IPhreeqcPhastLib.cpp ../swig/PhreeqcRM.i \
	  $(addprefix IPhreeqcPhast/IPhreeqc/IPhreeqc,Lib.cpp _interface_F.cpp _interface.F90) . && \
	  rm -r IPhreeqcPhast && patch -s -p1 < $(abspath $<) && mv PhreeqcRM.i ../swig && \
	  cp ../swig/pyfragments.swg.in ../swig/pyfragments.swg
	@touch $@

# Their sources, in few units. Only the class itself has loops over cells.
unit_class := PhreeqcRM.cpp
unit_bmi := BMIPhreeqcRM.cpp BMIVariant.cpp VarManager.cpp
unit_c := RM_interface_C.cpp BMI_interface_C.cpp IPhreeqcPhastLib.cpp
unit_fortran := RM_interface_F.cpp
unit_fortran_bmi := BMI_interface_F.cpp
unit_plain := Phreeqc.h IPhreeqcLib.cpp IPhreeqc_interface_F.cpp YAMLPhreeqcRM.cpp \
  YAML_interface_C.cpp YAML_interface_F.cpp
compile_unit = printf '\#include "%s"\n' $(unit_$*) > $(@:.o=.cpp) && \
  $(1) $(THEIR_CXXFLAGS) $(if $(filter class,$*),-O1,-O0) -c $(@:.o=.cpp) -o $@
HOOKS := $(LIB)/unpacked include/library/Accelerator.h include/library/Module.h
$(LIB)/unit_%.o: $(HOOKS)
	$(call say,compile $(unit_$*))$(call compile_unit,$(SERIAL_CXX))

# Ours
USES_MPI := $(wildcard src/reactor/EquationStep*.C src/reactor/cache/TangentTable*.C) \
  src/reactor/dispatch/Loans.C src/parallel/Collective.C src/parallel/Reduce.C
NEEDS_MPI := $(addprefix src/reactor/,Reactor.C PhreeqcStep.C dispatch/% cache/Cache% \
  cache/FirstImage.C cache/Misses.C cache/Table.C)
LINK_SOURCES := $(wildcard src/library/link/*.C)
LIBRARY_OBJECTS := $(patsubst %.C,$(BUILD)/%.o,$(wildcard src/library/*.C))
COMMON_OBJECTS := $(patsubst %.C,$(BUILD)/%.o,src/model/Text.C src/parallel/Stopwatch.C \
  $(filter-out $(USES_MPI) $(NEEDS_MPI),$(wildcard src/reactor/*.C src/reactor/*/*.C)))
$(LIBRARY_OBJECTS): FOLDER_FLAGS = $(PHREEQCRM_CPPFLAGS) $(YAML_CPPFLAGS)
$(LIBRARY_OBJECTS): $(PHREEQCRM_LIB) | library-check
$(LIB)/common.a: $(COMMON_OBJECTS)
	$(call say,archive $@)mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

serial_OBJECTS := $(patsubst %.C,$(LIB)/serial/%.o,$(USES_MPI) src/library/serial/Table.C)
mpi_OBJECTS := $(patsubst %.C,$(BUILD)/%.o,$(USES_MPI) src/reactor/cache/Table.C) dht_lib/libdht.a
FORTRAN_SOURCES := $(addprefix $(THEIRS)/,RM_interface.F90 BMI_interface.F90 YAML_interface.F90 \
  IPhreeqc_interface.F90) src/library/poet_reactor.F90

define variant
$(1)_CLASS := $(LIB)/$(1)/unit_class.o $(LIBRARY_OBJECTS) \
  $(LINK_SOURCES:%.C=$(LIB)/$(1)/%.o) $($(1)_OBJECTS) $(LIB)/common.a
$(1)_FORTRAN := $(if $(shell $($(1)_FC) --version 2>/dev/null),$(LIB)/$(1)/fortran/modules.o)

$(LIB)/$(1)/unit_%.o: $(HOOKS)
	@mkdir -p $$(@D)
	$$(call say,compile $$(unit_$$*) ($(1)))$$(call compile_unit,$$($(1)_CXX) $($(1)_FLAGS))

$(LIB)/$(1)/%.o: %.C $(BUILD)/flags
	@mkdir -p $$(@D)
	$$(call say,compile $$< ($(1)))$$($(1)_CXX) -Iinclude $($(1)_FLAGS) $(THEIR_CPPFLAGS) \
	  $$(CPPFLAGS) $$(POET_CXXFLAGS) -ffunction-sections $$(CXXFLAGS) -MMD -MP -c $$< -o $$@
$(LINK_SOURCES:%.C=$(LIB)/$(1)/%.o): $(LIB)/unpacked

$(LIB)/$(1)/fortran/modules.o: $(LIB)/unpacked src/library/poet_reactor.F90
	@mkdir -p $$(@D) && cat $(FORTRAN_SOURCES) > $$(@:.o=.F90)
	$$(call say,compile the Fortran modules ($(1)))cd $$(@D) && $($(1)_FC) -fPIC -DUSE_YAML \
	  $(filter -DUSE_MPI,$($(1)_FLAGS)) -I$(abspath $(THEIRS)) $$(FFLAGS) -c modules.F90

$(LIB)/lib$($(1)_NAME).so: $(foreach unit,bmi c fortran fortran_bmi,$(LIB)/$(1)/unit_$(unit).o) $(LIB)/unit_plain.o \
    $$($(1)_CLASS) config/library/exports.map
	$$(call say,link $$@)$$($(1)_CXX) $(filter -fopenmp,$($(1)_FLAGS)) -shared $$(LDFLAGS) -o $$@ \
	  $$(filter %.o %.a,$$^) $$(LIBRARY_LIBS) -Wl,-soname,$$(@F) \
	  -Wl,--version-script=config/library/exports.map

# An archive, so that C programs need no Fortran runtime
$(LIB)/lib$($(1)_NAME)_fortran.a: $$($(1)_FORTRAN)
	@rm -f $$@ && $$(AR) rcs $$@ $$^

library: $(LIB)/lib$($(1)_NAME).so $(LIB)/lib$($(1)_NAME)_fortran.a
endef
$(foreach one,$(VARIANTS),$(eval $(call variant,$(one))))

# A table of types of its own lets it live beside the package phreeqcrm
$(LIB)/wrapper.cpp: $(LIB)/unpacked config/library/additions.i $(PACKAGE_TOOLS)
	$(call say,run SWIG)$(SWIG) -c++ -python -w401,490 -DUSE_YAML -DUSE_OPENMP -I$(LIB)/package/swig \
	  -Iconfig/library -outdir $(LIB) -o $@ $(LIB)/package/swig/PhreeqcRM.i
$(LIB)/python-flags: FORCE | $(PACKAGE_TOOLS)
	@$(call remember,$@,$(shell $(PACKAGE_PYTHON) -c 'import numpy, sysconfig; \
	  print("-isystem", numpy.get_include(), "-isystem", sysconfig.get_path("include"))'))
$(LIB)/wrapper.o: $(LIB)/wrapper.cpp $(LIB)/python-flags
	$(call say,compile the Python wrapper)$(SERIAL_CXX) $(THEIR_CXXFLAGS) $(serial_FLAGS) -O0 \
	  $$(cat $(LIB)/python-flags) -Dswig_python_EXPORTS -DSWIG_TYPE_TABLE=poet_reactor \
	  -DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION -c $< -o $@
# The BMI class has other types in Python
unit_python_bmi := $(unit_bmi)
$(LIB)/unit_python_bmi.o: THEIR_CXXFLAGS += -Dswig_python_EXPORTS
$(PACKAGE)/_phreeqcrm.so: $(LIB)/wrapper.o $(LIB)/unit_python_bmi.o $(serial_CLASS)
	@mkdir -p $(@D) && echo '{ global: PyInit_*; local: *; };' > $(LIB)/python.map
	$(call say,link $@)$(SERIAL_CXX) -fopenmp -shared $(LDFLAGS) -o $@ $^ \
	  $(filter-out %--no-undefined,$(LIBRARY_LIBS)) -Wl,--version-script=$(LIB)/python.map

python-package: $(PACKAGE)/_phreeqcrm.so
	@mkdir -p $(PACKAGE)/databases
	@cp python/poet_reactor/*.* $(LIB)/phreeqcrm.py $(LIB)/package/swig/python/yamlphreeqcrm.py \
	  $(PACKAGE)
	@cp -u $(PHREEQCRM_DATABASES)/*.dat $(PACKAGE)/databases
	@cp $(PHREEQCRM_DIR)/LICENSE $(PACKAGE)/LICENSE.PhreeqcRM

-include $(wildcard $(LIB)/*/src/*/*.d $(LIB)/*/src/*/*/*.d)
