# Gives the engine the compiler, PETSc and HDF5 of libMesh. One process cannot hold two of a kind,
# and a MOOSE built from source has its own, with 64-bit indices.

CXX := $(or $(call libmesh,--cxx),$(CXX))
CC := $(or $(call libmesh,--cc),$(CC))

ifneq ($(filter -D_GLIBCXX_DEBUG,$(FRAMEWORK_FLAGS)),)
$(call refuse,This libMesh uses _GLIBCXX_DEBUG for METHOD=$(METHOD). Its containers then differ \
  from those of PhreeqcRM. Use METHOD=devel)
endif

# The first header of this name that these flags lead to
header_in = $(realpath $(firstword $(wildcard $(addsuffix /$(1),\
  $(patsubst -I%,%,$(filter-out -isystem,$(2)))))))
# Whether libMesh has a header $(1), and the engine's flags $(2) lead to another or to none
differs = $(filter-out $(call header_in,$(1),$(2)),$(call header_in,$(1),$(LIBMESH_INCLUDES)))

ifneq ($(call differs,petscconf.h,$(PETSC_CPPFLAGS)),)
ifneq ($(and $(PETSC_DIR),$(PETSC_CPPFLAGS)),)
$(call refuse,PETSC_DIR=$(PETSC_DIR) is not the PETSc of this MOOSE. That one has the header \
  $(call header_in,petscconf.h,$(LIBMESH_INCLUDES)). Unset PETSC_DIR)
endif
PETSC_CPPFLAGS := $(call system_includes,$(LIBMESH_INCLUDES))
PETSC_LIBS := $(filter-out -lmesh% -ltimpi%,$(LIBMESH_LIBS))
endif

ifneq ($(call differs,H5pubconf.h,$(HDF5_CPPFLAGS)),)
HDF5_INCLUDE := $(dir $(call header_in,H5pubconf.h,$(LIBMESH_INCLUDES)))
ifneq ($(HDF5_DIR),)
$(call refuse,HDF5_DIR=$(HDF5_DIR) is not the HDF5 of this MOOSE. That one has its headers in \
  $(HDF5_INCLUDE). Unset HDF5_DIR)
endif
HDF5_CPPFLAGS := -isystem $(HDF5_INCLUDE)
HDF5_LIBS := $(call with_rpath,$(filter -L%,$(LIBMESH_LIBS))) -lhdf5
endif
