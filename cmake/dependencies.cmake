if(MPIBENCH_ARCHIVE_HEADERS)
  add_library(MPI::MPI_CXX INTERFACE IMPORTED)
  target_include_directories(MPI::MPI_CXX INTERFACE ${MPIBENCH_ARCHIVE_HEADERS})
  target_compile_definitions(MPI::MPI_CXX INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
else()
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Use MPI's C API alone")
  find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
endif()
find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# Boost's headers alone come without a CMake package.
find_path(BOOST_INCLUDE_DIR boost/math/distributions.hpp HINTS ENV BOOST_ROOT PATH_SUFFIXES include
          REQUIRED)
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${BOOST_INCLUDE_DIR})

# Its regular expressions need a compiled library only in older versions.
add_library(Boost::regex INTERFACE IMPORTED)
target_link_libraries(Boost::regex INTERFACE Boost::headers)
if(NOT EXISTS ${BOOST_INCLUDE_DIR}/boost/regex/v5)
  find_library(BOOST_REGEX_LIBRARY boost_regex HINTS ENV BOOST_ROOT PATH_SUFFIXES lib REQUIRED)
  target_link_libraries(Boost::regex INTERFACE ${BOOST_REGEX_LIBRARY})
endif()

# hwloc has no CMake package either.
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)
add_library(hwloc::hwloc INTERFACE IMPORTED)
target_include_directories(hwloc::hwloc INTERFACE ${HWLOC_INCLUDE_DIR})
target_link_libraries(hwloc::hwloc INTERFACE ${HWLOC_LIBRARY})
