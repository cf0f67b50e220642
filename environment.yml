# What mpibench builds with, for machines where you have no root. scripts/run and scripts/test
# create it under .conda/, and add an MPI only if the site has none.
name: mpibench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - make
  - python>=3.10
  - benchmark
  - cli11
  - fmt
  - gmock
  - gtest
  - libboost-headers
  - libhwloc
  - libhwy
  - nlohmann_json
  - tomlplusplus
