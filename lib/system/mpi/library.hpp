#pragma once

#include <string>

// Which MPI library this process has. None of this needs MPI to have started.
namespace mpibench::mpi {

/// Whether this is the archive, which looks for an MPI library as it starts.
bool is_chosen_at_start();
/// Why the archive has found none that it can use, or an empty text.
std::string why_no_library();

/// The library's own description, on one line.
std::string library_description();
/// Its name and version alone, such as "Open MPI 4.1.4".
std::string library_name();
/// Its path, or an empty text if it is linked statically.
std::string library_file();
constexpr const char* intel_mpi = "Intel(R) MPI Library";
/// Whether it is that library, from one version up to but not including another.
bool library_is(const std::string& name, const std::string& from, const std::string& before);

}  // namespace mpibench::mpi
