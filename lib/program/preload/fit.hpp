#pragma once

#include <filesystem>

namespace mpibench::preload {

/// The archive's preloaded libraries are built for a whole family of MPIs. This makes a copy in
/// memory that is as if built for the loaded one, and returns its path. The copy depends on
/// `mpi_library`, and has no wrapper for a call which that lacks: programs test for newer calls by
/// name. Preloading the MPI library instead would put it before the program's own libraries.
std::filesystem::path fitted_copy(const std::filesystem::path& library,
                                  const std::filesystem::path& mpi_library);

}  // namespace mpibench::preload
