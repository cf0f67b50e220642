find_package(GTest REQUIRED)

# Each folder of unit/ tests the library of the same name, without a launcher.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(name IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE mpibench::${name} mpibench::toml GTest::gmock_main)
  target_compile_options(${name}_tests PRIVATE -O0)  # halves the time to build them
  add_test(NAME unit.${name} COMMAND ${name}_tests)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS interpose/*.cpp)
add_library(interpose MODULE ${sources})
target_link_libraries(interpose PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_executable(written_loops targets/written_loops.cpp)
target_link_libraries(written_loops PRIVATE mpibench::scenario)
target_compile_options(written_loops PRIVATE -falign-loops=32)  # as lib/layout has
