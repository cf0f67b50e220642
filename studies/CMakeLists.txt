# The programs that the studies hold mpibench against. A study builds those that it needs, and the
# target `studies` builds them all.
add_custom_target(studies)

function(study_program name)
  add_executable(${name} EXCLUDE_FROM_ALL programs/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(studies ${name})
endfunction()

study_program(bare_loop mpibench::experiments)
study_program(copy_legs mpibench::device)
study_program(packers mpibench::kernels mpibench::experiments)
foreach(name stencil neighbors_program reductions_program transpose_program)
  study_program(${name} MPI::MPI_CXX)
endforeach()
study_program(written_loops mpibench::scenario mpibench::layout mpibench::toml mpibench::report)
target_compile_options(written_loops PRIVATE -falign-loops=32)  # as lib/layout has
foreach(name call_cost late_rank poor_idiom)
  study_program(${name} MPI::MPI_CXX)
  target_compile_options(${name} PRIVATE -g)
endforeach()
if(MPIBENCH_LIBRARY)
  study_program(exchange_program mpibench::pack MPI::MPI_CXX)
  study_program(written_halos mpibench::main)
endif()
