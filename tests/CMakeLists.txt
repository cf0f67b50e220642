find_package(GTest REQUIRED)

mpibench_precompile(test_headers <gmock/gmock.h>)
target_link_libraries(test_headers PRIVATE GTest::gmock)
target_compile_options(test_headers PRIVATE -O0)

# Each folder of unit/ tests the library of the same name, without a launcher.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(name IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE mpibench::${name} mpibench::toml GTest::gmock_main)
  target_compile_options(${name}_tests PRIVATE -O0)  # halves the time to build them
  target_precompile_headers(${name}_tests REUSE_FROM test_headers)
  mpibench_join(${name}_tests)
  add_test(NAME unit.${name} COMMAND ${name}_tests)
endforeach()
target_link_libraries(analysis_tests PRIVATE mpibench::experiments mpibench::race mpibench::report)
target_link_libraries(run_tests PRIVATE mpibench::experiments)
target_link_libraries(scenario_tests PRIVATE mpibench::experiments)
# They start MPI, which doesn't free everything at exit.
set_tests_properties(unit.device unit.layout PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

# Without libFuzzer they are not built, but clang-tidy still needs their flags.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  if(MPIBENCH_FUZZERS)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE mpibench::experiments mpibench::toml)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS interpose/*.cpp)
add_library(interpose MODULE ${sources})
target_link_libraries(interpose PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_library(simulated_cuda SHARED cuda/simulated.cpp cuda/launches.cpp)
target_link_libraries(simulated_cuda PRIVATE mpibench::device ${CMAKE_DL_LIBS})
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cuda)
target_sources(device_tests PRIVATE unit/layout/samples.cpp)
target_link_libraries(device_tests PRIVATE mpibench::layout simulated_cuda)
find_path(CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_INCLUDE_DIR)
  add_library(cuda_declarations OBJECT cuda/declarations.cpp)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
  target_link_libraries(cuda_declarations PRIVATE mpibench::device)
endif()

if(MPIBENCH_LIBRARY)
  add_executable(stranger own/stranger.cpp)
  target_link_libraries(stranger PRIVATE mpibench::main)
endif()
