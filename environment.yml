# Everything that POET needs, for a user without root: see doc/install.md
name: poet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - make
  - patch
  - pkg-config
  - openmpi=5
  - petsc=*=real*
  - hdf5=*=mpi_openmpi*
  - xxhash
  - icu
  - yaml-cpp
  - zlib
  - nlohmann_json
  - gtest
  - python>=3.10
  - pip
