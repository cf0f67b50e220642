file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpibench ${sources})
target_link_libraries(mpibench PRIVATE mpibench::run mpibench::experiments mpibench::kernels
                                       CLI11::CLI11 benchmark::benchmark)
target_precompile_headers(mpibench REUSE_FROM common_headers)
# A site's MPI is often outside the system's library path.
set_target_properties(mpibench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
