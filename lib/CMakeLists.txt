# These know no MPI.
mpibench_library(support PUBLIC fmt::fmt)
mpibench_library(stats PUBLIC mpibench::support PRIVATE Boost::headers)
mpibench_library(results PUBLIC mpibench::support)
mpibench_library(analysis PUBLIC mpibench::results mpibench::stats
                 PRIVATE benchmark::benchmark nlohmann_json::nlohmann_json mpibench::toml)
mpibench_library(toml PUBLIC mpibench::support PRIVATE tomlplusplus::tomlplusplus)

mpibench_library(mpi PUBLIC mpibench::support MPI::MPI_CXX)
mpibench_library(layout PUBLIC mpibench::mpi PRIVATE hwy::hwy)
