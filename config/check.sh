#!/bin/sh
# Names each dependency that the compiler $CXX does not find with $FLAGS. Run by check.mk.
# shellcheck disable=SC2086
[ "$(cat build/checked 2>/dev/null)" = "$CXX $FLAGS $EXODUS" ] && exit 0

missing=
lack() { missing="$missing  $1\n"; }
compiles() { printf '%b\n' "$1" | $CXX $FLAGS -x c++ -E - >/dev/null 2>&1; }
has() { compiles "#if !__has_include(<$1>)\n#error\n#endif"; }

command -v pkg-config >/dev/null || lack "pkg-config (Debian: pkg-config)"
if has mpi.h; then
  has petsc.h || lack "PETSc (Debian: libpetsc-real-dev; elsewhere set PETSC_DIR)"
  compiles '#include <H5pubconf.h>\n#ifndef H5_HAVE_PARALLEL\n#error\n#endif' ||
    lack "HDF5 built with MPI (Debian: libhdf5-mpi-dev; elsewhere set HDF5_DIR)"
  has xxhash.h || lack "xxHash (Debian: libxxhash-dev)"
  has unicode/ucnv.h || lack "ICU (Debian: libicu-dev)"
  has nlohmann/json.hpp || lack "nlohmann/json (Debian: nlohmann-json3-dev)"
  [ "$EXODUS" = no ] || has exodusII.h ||
    lack "Exodus II (Debian: libexodusii-dev, libnetcdf-dev; elsewhere set EXODUS_DIR or EXODUS=no)"
else
  lack "a C++ compiler with MPI, called $CXX (Debian: g++, mpi-default-dev; elsewhere set CXX)"
fi

if [ -n "$missing" ]; then
  printf 'POET cannot be built without:\n%b' "$missing" >&2
  echo 'On Debian or Ubuntu, "make dependencies" installs them. See doc/install.md.' >&2
  exit 1
fi
mkdir -p build && echo "$CXX $FLAGS $EXODUS" >build/checked
