# The tuned packer alone. It leaves MPI to the program, which may be in C or in C++.
add_library(mpibench_pack SHARED pack.cpp)
add_library(mpibench::pack ALIAS mpibench_pack)
target_link_libraries(mpibench_pack PRIVATE mpibench::layout)
target_include_directories(mpibench_pack PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(mpibench_pack PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mpibench_pack PROPERTIES EXPORT_NAME pack SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR} INSTALL_RPATH_USE_LINK_PATH ON)
