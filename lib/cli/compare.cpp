#include <memory>
#include <utility>

#include "cli/reporting.hpp"
#include "report/comparison.hpp"

namespace mpibench::cli::compare_command {
namespace {

struct Options : GateOptions {
  std::string baseline, candidate;
  std::int64_t latest = 0;
};

ExitCode run_compare(const Options& options) {
  results::Dataset baseline = read_times({options.baseline});
  results::Dataset candidate = read_times({options.candidate});
  if (options.latest > 0) analysis::keep_latest_sessions(candidate, options.latest);
  return report_comparison(
      analysis::compare::compare(std::move(baseline), std::move(candidate), options.criteria),
      options);
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("baseline", "PATH", options->baseline, "A result file, or a folder of them",
               Flags::required);
  flags.option("candidate", "PATH", options->candidate, "The same, after the change",
               Flags::required);
  flags.option("--latest", "N", options->latest, 1,
               "Take only the candidate's last N sessions of launches in a row, such as nights");
  options->declare(flags);
  return [options] { return run_compare(*options); };
}

const Command command(
    "compare", Job::regressions, "Say whether the candidate's launches are slower (a CI gate)",
    "  mpibench compare results/main results/branch\n"
    "  mpibench compare baseline nightly --latest 3 --format junit --output junit.xml",
    declare);

}  // namespace
}  // namespace mpibench::cli::compare_command
