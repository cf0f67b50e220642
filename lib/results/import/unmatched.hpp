#pragma once

#include <string>
#include <vector>

#include "results/import/listing.hpp"

namespace mpibench::results::import {

/// A log's path, for messages, and its name in the column `source`.
struct Source {
  std::string path, name;
};

/// A benchmark's command in a shell's trace.
struct Start {
  int line = 0;
  Job job;
  Source source = {};
  /// False if a table may be this command's, and another of its program is the one that failed.
  bool is_certain = true;
};

/// Commands and tables that don't stand together, as where jobs ran at once, or where the trace
/// went to another file.
struct Unmatched {
  std::vector<Start> starts;
  /// One for each run of a program, with only its tool and its title.
  std::vector<Listing> tables;

  /// Strikes out each table together with a command that may have printed it.
  void pair_up();
};

}  // namespace mpibench::results::import
