# The programs that the studies hold mpibench against. A study builds those that it needs, and the
# target `studies` builds them all.
add_custom_target(studies)

function(study_program name)
  add_executable(${name} EXCLUDE_FROM_ALL programs/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(studies ${name})
endfunction()

study_program(bare_loop mpibench::experiments)
study_program(device_rates mpibench::layout)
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

# The one program that needs the CUDA toolkit. nvcc only compiles it: our linker knows the MPI.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/halo_cuda.cu)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT halo_cuda.o DEPENDS ${source} VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=all-major -Xcompiler=-fPIC -DOMPI_SKIP_MPICXX
            -DMPICH_SKIP_MPICXX ${includes} -c ${source} -o halo_cuda.o)
  add_executable(halo_cuda EXCLUDE_FROM_ALL halo_cuda.o)
  set_target_properties(halo_cuda PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(halo_cuda PRIVATE CUDA::cudart_static MPI::MPI_CXX)
  add_dependencies(studies halo_cuda)
endif()
