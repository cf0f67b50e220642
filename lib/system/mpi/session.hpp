#pragma once

#include <string>
#include <vector>

namespace mpibench::mpi {

/// From here until MPI has started, the job's other ranks may wait for this one in MPI_Init.
void note_awaited();
bool is_awaited();
/// For a command that will start MPI, or a program that does. Notes that it is awaited, and throws
/// InputError if there is no library.
void prepare_to_start();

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

}  // namespace mpibench::mpi
