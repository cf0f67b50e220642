#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mpibench::mpi {

/// Whether this is the archive, which looks for an MPI library as it starts.
bool is_chosen_at_start();
/// Why the archive has found none that it can use, or an empty text.
std::string why_no_library();
/// For a command that will start MPI, or a program that does. Throws InputError if there is none.
void require_library();
/// After an error in such a command: ends the job, whose other ranks may wait in MPI_Init.
void release_waiting_ranks(int exit_code);

/// MPI, from initialisation to finalisation.
class Session {
 public:
  /// `thread_level` is "single", "funneled", "serialized" or "multiple".
  explicit Session(const std::string& thread_level);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

std::vector<std::string> thread_level_names();
std::string thread_level_name(int level);
/// The level that the library granted.
std::string thread_level();
/// The library's own description, on one line.
std::string library_description();
/// Its name and version alone, such as "Open MPI 4.1.4".
std::string library_name();
/// Its path, or an empty text if it is linked statically.
std::string library_file();
constexpr const char* intel_mpi = "Intel(R) MPI Library";
/// Whether it is that library, from one version up to but not including another.
bool library_is(const std::string& name, const std::string& from, const std::string& before);

/// What a launcher put in the environment. For the commands that don't start MPI.
std::optional<int> rank_from_launcher();
std::optional<int> size_from_launcher();
/// The rank within its node.
std::optional<int> local_rank_from_launcher();

}  // namespace mpibench::mpi
