file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpibench ${sources})
target_link_libraries(mpibench PRIVATE mpibench::analysis mpibench::layout CLI11::CLI11
                                       benchmark::benchmark)
target_compile_definitions(mpibench PRIVATE MPIBENCH_VERSION="${PROJECT_VERSION}")
