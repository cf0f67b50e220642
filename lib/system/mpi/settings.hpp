#pragma once

#include <map>
#include <optional>
#include <string>

namespace mpibench::mpi {

/// One of the library's settings, as MPI_T shows it.
struct ControlVariable {
  std::string value, description;
  /// The numbers of its named values.
  std::map<std::string, std::string> choices;

  /// `text` as MPI_T would show it, and the other way round.
  std::string as_number(const std::string& text) const;
  std::string as_name(const std::string& number) const;
};

/// Why the library did not take the value `wanted` from this environment variable. `now` is null if
/// MPI_T doesn't show it. `before` is the value that it has otherwise, unless that is the one
/// wanted.
std::optional<std::string> why_not_taken(const std::string& variable, const std::string& wanted,
                                         const ControlVariable* now,
                                         const std::optional<std::string>& before);

/// Those of Open MPI's transports and collectives that it closed while it started, such as
/// "pml_ucx", with blanks between them. Another library has none.
std::string closed_components();
/// Whether it is Open MPI, and has kept this component.
bool is_component_open(const std::string& component);

/// What the library made of the environment and the parameter files.
struct LibrarySettings {
  std::map<std::string, ControlVariable> variables;
  /// The defaults of those that are not at them.
  std::map<std::string, std::string> defaults_of_changed;
  std::string closed_components;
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

  /// Waits for the children. Nothing if they failed. `closed` comes from the process that runs MPI.
  std::optional<LibrarySettings> read(std::string closed = "") const;

 private:
  struct Child {
    int pid = -1;
    int output = -1;
  };
  static Child start(bool defaults);

  Child actual_, defaults_;
};

}  // namespace mpibench::mpi
