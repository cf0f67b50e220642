#pragma once

#include <map>
#include <optional>
#include <string>

namespace mpibench::mpi {

/// Finds the control variables that are not at their defaults, wherever they were set.
///
/// MPI_T gives values but no defaults. So one child process reads the values, and another reads
/// them without the environment and the parameter files. A library whose MPI_T crashes or hangs
/// then costs only this list.
class SettingsProbe {
 public:
  /// Before MPI starts. Does nothing on a rank that is known not to be the first.
  SettingsProbe();
  SettingsProbe(const SettingsProbe&) = delete;
  SettingsProbe& operator=(const SettingsProbe&) = delete;
  ~SettingsProbe();

  /// Waits for the children. Nothing if they failed.
  std::optional<std::map<std::string, std::string>> changed();

 private:
  struct Child {
    int pid = -1;
    int output = -1;
  };
  static Child start(bool defaults);

  Child actual_, defaults_;
};

}  // namespace mpibench::mpi
