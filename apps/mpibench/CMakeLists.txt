file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpibench ${sources})
target_link_libraries(mpibench PRIVATE mpibench::run mpibench::experiments mpibench::kernels
                                       CLI11::CLI11 benchmark::benchmark)
