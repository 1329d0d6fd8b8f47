# Finds the built framework, and gives FRAMEWORK_FLAGS and FRAMEWORK_LIBS as MOOSE's own build has them

FRAMEWORK := $(abspath $(MOOSE_DIR))/framework
LIBMESH_DIR ?= $(abspath $(MOOSE_DIR))/libmesh/installed
WASP_DIR ?= $(FRAMEWORK)/contrib/wasp/install
LIBMESH_CONFIG := $(firstword $(wildcard $(addprefix $(LIBMESH_DIR)/,bin/libmesh-config \
  contrib/bin/libmesh-config)))
MOOSE_LIBRARY := $(wildcard $(FRAMEWORK)/libmoose-$(METHOD).so)

refuse = $(if $(filter-out clean,$(or $(MAKECMDGOALS),all)),$(error $(1)))
ifeq ($(MOOSE_LIBRARY),)
$(call refuse,MOOSE_DIR=$(MOOSE_DIR) holds no built MOOSE: framework/libmoose-$(METHOD).so is \
  missing. Build MOOSE's framework with METHOD=$(METHOD) first. Without MOOSE_DIR you get the \
  standalone program)
else ifeq ($(LIBMESH_CONFIG),)
$(call refuse,No libMesh is installed in $(LIBMESH_DIR): bin/libmesh-config is missing. Set \
  LIBMESH_DIR to the libMesh that this MOOSE was built with)
else
libmesh = $(shell METHOD=$(METHOD) $(LIBMESH_CONFIG) $(1))
endif
LIBMESH_INCLUDES := $(call libmesh,--include)
LIBMESH_LIBS := $(call libmesh,--ldflags --libs)

# What MOOSE was configured with. Its headers change with these, and have members of their types.
# Kokkos is seen only by sources of its own. The file also sets PREFIX, which here is the user's.
configured = $(strip $(shell sed -n 's/^$(1) *:=//p' $(MOOSE_DIR)/conf_vars.mk 2>/dev/null))
OPTIONAL_FLAGS := $(addprefix -include ,$(wildcard $(FRAMEWORK)/include/base/MooseConfig.h))
OPTIONAL_LIBS :=
ifeq ($(call configured,ENABLE_LIBTORCH),true)
TORCH := $(call configured,LIBTORCH_DIR)
OPTIONAL_FLAGS += -DLIBTORCH_ENABLED \
  $(addprefix -isystem $(TORCH)/,include include/torch/csrc/api/include include/c10)
OPTIONAL_LIBS += -L$(TORCH)/lib -ltorch -ltorch_cpu -lc10
endif
ifeq ($(call configured,ENABLE_MFEM),true)
MFEM := $(call configured,MFEM_DIR)
MFEM_METHOD := $(if $(wildcard $(MFEM)/lib/libmfem-$(METHOD).so),-$(METHOD))
OPTIONAL_FLAGS += $(if $(MFEM_METHOD),-DMFEM_CONFIG_FILE=\"_config-$(METHOD).hpp\") \
  $(call system_includes,$(shell printf 'flags:\n\t@echo $$(MFEM_INCFLAGS)\n' | \
    MAKEFLAGS= $(MAKE) -s -f $(MFEM)/share/mfem/config.mk -f - flags))
OPTIONAL_LIBS += -L$(MFEM)/lib -lmfem$(MFEM_METHOD) -lmfem-common$(MFEM_METHOD)
endif
ifeq ($(call configured,ENABLE_NEML2),true)
neml2 = $(shell PKG_CONFIG_PATH=$(call configured,NEML2_DIR)/share/pkgconfig:$$PKG_CONFIG_PATH \
  pkg-config $(1) neml2)
OPTIONAL_FLAGS += -DNEML2_ENABLED $(call neml2,--cflags)
OPTIONAL_LIBS += $(call neml2,--libs)
endif

CONTRIB_INCLUDES := $(filter-out $(foreach own,libtorch mfem neml2 kokkos,%/$(own)/include),\
  $(wildcard $(FRAMEWORK)/contrib/*/include))
FRAMEWORK_INCLUDES := $(FRAMEWORK)/build/header_symlinks $(FRAMEWORK)/contrib/hit \
  $(wildcard $(WASP_DIR)/include) \
  $(if $(CONTRIB_INCLUDES),$(shell find $(CONTRIB_INCLUDES) -maxdepth 1 -type d))
FRAMEWORK_FLAGS := $(call libmesh,--cppflags --cxxflags) -DMETHOD=$(METHOD) $(OPTIONAL_FLAGS) \
  $(if $(wildcard $(WASP_DIR)/lib/libwasp*),-DWASP_ENABLED) \
  $(call system_includes,$(LIBMESH_INCLUDES) $(addprefix -I,$(FRAMEWORK_INCLUDES)))

# The flags that link these shared libraries, given by their paths
linking = $(call with_rpath,$(addprefix -L,$(sort $(dir $(1))))) \
  $(patsubst lib%.so,-l%,$(notdir $(1)))
FRAMEWORK_LIBS := $(call linking,$(MOOSE_LIBRARY) $(wildcard $(FRAMEWORK)/contrib/*/lib*-$(METHOD).so \
  $(WASP_DIR)/lib/libwasp*.so)) $(call with_rpath,$(OPTIONAL_LIBS)) $(LIBMESH_LIBS)
