# One family's part of the archive; scripts/make-archive builds both. Nothing here is linked to an MPI.
add_library(mpibench_build MODULE ../mpibench/main.cpp)
target_link_libraries(mpibench_build PRIVATE mpibench::cli mpibench::experiments)
# The MPI library may bring other versions of hwloc and libstdc++, which must not meet ours.
target_link_options(mpibench_build PRIVATE
                    LINKER:-z,lazy,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mpibench_build PROPERTIES OUTPUT_NAME mpibench)

add_executable(mpibench_starter main.cpp find_mpi.cpp)
target_link_libraries(mpibench_starter PRIVATE mpibench::support ${CMAKE_DL_LIBS})
# Before glibc 2.34, threads are safe only if their library is there from the start.
target_link_options(mpibench_starter PRIVATE LINKER:--export-dynamic-symbol=mpibench_lack_of_mpi
                    LINKER:--push-state,--no-as-needed,-lpthread,--pop-state)

if(NOT MPIBENCH_ARCHIVE_HEADERS)
  # Not built, but clang-tidy needs the flags.
  set_target_properties(mpibench_build mpibench_starter PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# The preloaded libraries depend on this name, which lib/program/preload/fit.cpp overwrites.
string(REPEAT @ 1024 room)
add_library(placeholder SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
set_target_properties(placeholder PROPERTIES NO_SONAME ON)
target_link_options(placeholder PRIVATE LINKER:-soname,mpi${room})
foreach(name record timer)
  target_link_libraries(mpibench_${name} PRIVATE -Wl,--no-as-needed $<TARGET_FILE:placeholder> -Wl,--as-needed)
  add_dependencies(mpibench_${name} placeholder)
endforeach()

set_target_properties(mpibench_starter PROPERTIES OUTPUT_NAME mpibench)
install(TARGETS mpibench_starter)
install(TARGETS mpibench_build DESTINATION ${CMAKE_INSTALL_LIBDIR})
