#pragma once

#include "analysis/tuning.hpp"
#include "scenario/plan.hpp"
#include "tune/candidates.hpp"
#include "tune/program.hpp"

namespace mpibench::tune {

struct Options {
  std::string launcher;
  /// What should get faster: the program if it has a command, or else these benchmarks.
  scenario::Request request;
  std::string thread_level;
  ProgramOptions program;
  std::vector<OwnSetting> own_settings;
  double budget = 300;
  std::string output = "tuned.env";
  bool force = false, quiet = false;
};

/// Searches, confirms, and writes the output. It keeps its launches and tune.json in `folder`.
/// Throws InputError or RunError if not even the baseline runs.
analysis::Tuning tune(const Options& options, const std::filesystem::path& folder);

}  // namespace mpibench::tune
