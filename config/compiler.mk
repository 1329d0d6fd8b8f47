# MPI's compiler wrappers, unless CXX and CC are given on make's command line
CXX := mpicxx
CC := mpicc

# Contracted multiply-adds and -march would make results differ from machine to machine
POET_CXXFLAGS := -std=c++17 -fPIC -ffp-contract=off -ftree-vectorize -fno-math-errno -Wall -Wextra
# Without this, -fPIC keeps a file's functions from being inlined into each other
POET_CXXFLAGS += -fno-semantic-interposition
POET_CXXFLAGS += $(if $(WERROR),-Werror)
# Before CXXFLAGS, which may override it. The conda environment of MOOSE sets them without any -O.
POET_CXXFLAGS += -O2
MPI_CPPFLAGS := -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX

# The active conda environment, if it is one like environment.yml
CONDA_LIBRARIES := $(if $(wildcard $(CONDA_PREFIX)/include/petsc.h),$(CONDA_PREFIX))

# A dependency's include folders, from pkg-config's output, with their warnings silenced
system_includes = $(patsubst -I%,-isystem %,$(filter -I%,$(1)))
# Its libraries, found again at run time without LD_LIBRARY_PATH
comma := ,
with_rpath = $(1) $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter -L%,$(1)))

# Starts a recipe line: prints a summary in place of the command, unless V=1
say = $(if $(V),,@echo '  $(1)'; )
# Rewrites file $(1) only if its text is not $(2), so that what depends on it follows the text
remember = mkdir -p $(dir $(1)) && { echo '$(2)' | cmp -s - $(1) || echo '$(2)' > $(1); }
