add_executable(mpibench main.cpp)
target_link_libraries(mpibench PRIVATE mpibench::cli mpibench::experiments)
add_dependencies(mpibench mpibench_record mpibench_timer)
# A site's MPI is often outside the system's library path.
set_target_properties(mpibench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The same, main() included, for a user's own driver. Shared, so that building one takes MPI and
# none of the other libraries.
if(MPIBENCH_LIBRARY)
  add_library(mpibench_main SHARED main.cpp)
  add_library(mpibench::main ALIAS mpibench_main)
  target_link_libraries(mpibench_main PUBLIC MPI::MPI_CXX PRIVATE mpibench::cli mpibench::experiments)
  target_compile_features(mpibench_main PUBLIC cxx_std_20)
  target_include_directories(mpibench_main PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_options(mpibench_main PRIVATE LINKER:-Bsymbolic-functions)
  # Only the source is promised to stay compatible, so each version is a library of its own.
  set_target_properties(mpibench_main PROPERTIES OUTPUT_NAME mpibench EXPORT_NAME main
    SOVERSION ${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
    INSTALL_RPATH_USE_LINK_PATH ON)
endif()
