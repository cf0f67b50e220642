cmake_minimum_required(VERSION 3.22)
project(mpibench VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Finds the fastest way to write an MPI communication")

option(MPIBENCH_LIBRARY "Build the libraries: for methods of your own, and the packer" ON)
option(MPIBENCH_TESTS "Build the tests, and offer the programs of the studies" OFF)
option(MPIBENCH_FUZZERS "Link the fuzz targets with libFuzzer; needs Clang" OFF)
option(MPIBENCH_WERROR "Treat compiler warnings as errors" OFF)
set(MPIBENCH_ARCHIVE_HEADERS "" CACHE PATH "For scripts/make-archive: the folder of one family's mpi.h")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${MPIBENCH_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these falsely inside std::string.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
endif()
# The program and the shared library are made of the same objects, which run as fast in both.
add_compile_options(-fPIC -fno-semantic-interposition -ftls-model=initial-exec)
if(MPIBENCH_ARCHIVE_HEADERS)
  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)  # other people get it
endif()
if(MPIBENCH_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(lib)
add_subdirectory(apps/archive)
if(NOT MPIBENCH_ARCHIVE_HEADERS)
  add_subdirectory(apps/mpibench)
endif()
if(MPIBENCH_LIBRARY)
  add_subdirectory(apps/pack)
endif()
include(cmake/install.cmake)
if(MPIBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(studies)
  if(MPIBENCH_LIBRARY)
    add_subdirectory(examples/own_method EXCLUDE_FROM_ALL)  # for clang-tidy; a test builds it
  endif()
endif()
