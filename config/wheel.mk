# What `pip install` runs, through config/wheel_hook.py: the Python package alone, with no MPI, PETSc or
# HDF5. PACKAGE_PYTHON, SWIG and BUILD are given.

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: FORCE

include config/compiler.mk
SERIAL_CXX ?= c++
CXX := $(SERIAL_CXX)
VARIANTS := serial
PACKAGE_TOOLS :=
export PYTHON := $(PACKAGE_PYTHON)
PHREEQCRM_DIR ?= $(abspath $(BUILD))/phreeqcrm
PHREEQCRM_ARCHIVE ?= $(abspath $(wildcard phreeqcrm-*.tar.gz))
include config/phreeqcrm.mk config/library.mk

$(BUILD)/flags: FORCE
	@$(call remember,$@,$(CXX) $(CPPFLAGS) $(POET_CXXFLAGS) $(CXXFLAGS))
$(PHREEQCRM_LIB): | library-check
$(COMMON_OBJECTS) $(LIBRARY_OBJECTS): $(BUILD)/%.o: %.C $(BUILD)/flags $(PHREEQCRM_LIB)
	@mkdir -p $(@D)
	$(call say,compile $<)$(CXX) -Iinclude -Isrc/library/serial $(THEIR_CPPFLAGS) $(CPPFLAGS) \
	  $(POET_CXXFLAGS) -ffunction-sections $(CXXFLAGS) -MMD -MP -c $< -o $@

-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d)
