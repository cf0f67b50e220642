#pragma once

#include <filesystem>
#include <string>

namespace mpibench {

struct ProcessEnd {
  int exit_code = 0;
  /// The signal that ended the command, or that interrupted us meanwhile; else 0.
  int signal = 0;

  bool ok() const { return exit_code == 0 && signal == 0; }
  /// "exited with 1".
  std::string text() const;
};

/// Runs a shell command with no input and its output in `log`. SIGINT, SIGTERM and SIGHUP are
/// passed on to it, so that an interruption leaves no launch running. Throws RunError.
ProcessEnd run_in_shell(const std::string& command, const std::filesystem::path& log);

}  // namespace mpibench
