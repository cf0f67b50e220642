# These know no MPI.
mpibench_library(support PUBLIC fmt::fmt)
mpibench_library(stats PUBLIC mpibench::support PRIVATE Boost::headers)
mpibench_library(results PUBLIC mpibench::support PRIVATE Iconv::Iconv)
mpibench_library(analysis PUBLIC mpibench::results mpibench::stats
                 PRIVATE Boost::headers benchmark::benchmark nlohmann_json::nlohmann_json mpibench::toml)
mpibench_library(toml PUBLIC mpibench::support PRIVATE tomlplusplus::tomlplusplus)

mpibench_library(mpi PUBLIC mpibench::support MPI::MPI_CXX)
mpibench_library(layout PUBLIC mpibench::mpi PRIVATE hwy::hwy)
# A short loop that straddles a fetch boundary is slower, and the linker would decide which do.
target_compile_options(mpibench_layout PRIVATE -falign-loops=32)
mpibench_library(measure PUBLIC mpibench::mpi mpibench::results mpibench::stats Threads::Threads)
mpibench_library(scenario PUBLIC mpibench::measure mpibench::layout mpibench::toml)
# Objects, not an archive: nothing refers to an experiment, so a linker would drop it.
mpibench_library(experiments OBJECT PUBLIC mpibench::scenario)
mpibench_library(kernels PUBLIC mpibench::scenario PRIVATE benchmark::benchmark)
# Version 1.8 wants a unit, which 1.7 refuses.
target_compile_definitions(mpibench_kernels PRIVATE
  MPIBENCH_KERNEL_MIN_TIME="0.02$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")
mpibench_library(run PUBLIC mpibench::scenario mpibench::analysis
                 PRIVATE nlohmann_json::nlohmann_json)
mpibench_add_build_info(mpibench_run)

# The program finds its scenarios from its own place, in the build tree as when installed.
set(scenarios ${CMAKE_INSTALL_FULL_DATADIR}/mpibench/scenarios)
cmake_path(RELATIVE_PATH scenarios BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(mpibench_scenario PRIVATE MPIBENCH_SCENARIOS_FROM_BIN="${scenarios}")
cmake_path(ABSOLUTE_PATH scenarios BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE)
cmake_path(GET scenarios PARENT_PATH data)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${scenarios} SYMBOLIC)
