#pragma once

#include <map>
#include <optional>
#include <string>

namespace mpibench::mpi {

struct ControlVariable {
  std::string name, value, description;
  /// The numbers of its named values.
  std::map<std::string, std::string> choices;
};

/// Reads the library's settings in this process, through MPI_T.
class ControlVariables {
 public:
  ControlVariables();
  ControlVariables(const ControlVariables&) = delete;
  ControlVariables& operator=(const ControlVariables&) = delete;
  ~ControlVariables();

  std::optional<ControlVariable> read(const std::string& name) const;
};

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
  /// In place of that: the same variables, with their defaults.
  std::map<std::string, std::string> defaults_of_changed();

 private:
  struct Child {
    int pid = -1;
    int output = -1;
  };
  static Child start(bool defaults);

  Child actual_, defaults_;
  std::map<std::string, std::string> default_values_;
};

}  // namespace mpibench::mpi
