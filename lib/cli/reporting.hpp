#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "analysis/compare/compare.hpp"
#include "analysis/savings.hpp"
#include "analysis/score/score.hpp"
#include "cli/command.hpp"
#include "cli/destination.hpp"
#include "report/page.hpp"
#include "results/dataset.hpp"

namespace mpibench::cli {

// What the commands that read results share.

void declare_results(Flags& flags, std::vector<std::string>& paths);
results::Dataset read_rows(const std::vector<std::string>& paths);
/// Throws InputError if there are none.
results::Dataset read_times(const std::vector<std::string>& paths);

struct Output {
  std::string format = "terminal";
  Destination destination;

  /// Every command has a page's formats, and `others` besides.
  void declare(Flags& flags, std::vector<std::string> others,
               const std::string& format_help = "What to write",
               const std::string& path_help = "Write there instead of to standard output");
  void write(const report::Page& page) const;
  /// `data` maps each format that is not a page's to the function that makes its text.
  void write(const std::function<report::Page()>& page,
             const std::map<std::string, std::function<std::string()>>& data) const {
    data.contains(format) ? destination.write(data.at(format)()) : write(page());
  }
  /// The same for a gate, whose verdict reaches the terminal whatever becomes of the file.
  void write_and_show(const std::function<report::Page()>& page,
                      const std::map<std::string, std::function<std::string()>>& data) const;
};

/// The flags of `compare`, `ab` and `history`.
struct GateOptions {
  analysis::Criteria criteria;
  Output output;
  bool all = false;

  void declare(Flags& flags, const std::vector<std::string>& formats = {"junit", "csv", "json"});
};

/// The flags of `ab` and `race`.
struct LaunchOptions : GateOptions {
  static constexpr std::int64_t usual_launches = 10;

  std::optional<std::int64_t> launches;
  std::int64_t seed = std::random_device()();
  std::string results;
  bool quiet = false;

  void declare(Flags& flags, const std::string& command);
};

/// Throws InputError if the reference lacks a point.
analysis::Scores score_results(const analysis::Spec& spec, const results::Dataset& dataset);
analysis::Spec read_spec(const std::string& path, const std::string& reference = "");
/// Throws InputError if the results have none of the program's benchmarks.
std::vector<analysis::Savings> find_savings(const profile::ProgramProfile& program,
                                            const std::string& path,
                                            const results::Dataset& dataset);

ExitCode report_comparison(const analysis::compare::Comparison& comparison,
                           const GateOptions& options);

}  // namespace mpibench::cli
