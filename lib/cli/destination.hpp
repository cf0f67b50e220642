#pragma once

#include <string>

#include "cli/command.hpp"

namespace mpibench::cli {

/// Where a command's result goes: `--output` and `--force`, or else standard output.
struct Destination {
  /// Without `--force` a report may replace an earlier report, and other text nothing.
  enum class Holds { report, source_code };

  Holds holds = Holds::report;
  std::string path;
  bool force = false;

  void declare(Flags& flags, const std::string& help = "Write there instead of to standard output");
  /// Throws InputError if a file would be lost. A long command calls this before it starts too.
  void check() const;
  void write(const std::string& text) const;
};

}  // namespace mpibench::cli
