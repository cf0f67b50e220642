#include "analysis/compare/compare.hpp"

#include <memory>
#include <utility>

#include "analysis/compare/formats.hpp"
#include "cli/gate_options.hpp"

namespace mpibench::cli {
namespace {

using analysis::compare::Comparison;

std::string report(const Comparison& comparison, const GateOptions& options) {
  if (options.format == "junit") return as_junit(comparison);
  if (options.format == "csv") return as_csv(comparison);
  if (options.format == "json") return as_json(comparison);
  return as_page(comparison, options.style(), options.all);
}

struct Options : GateOptions {
  std::string baseline, candidate;
};

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("baseline", "PATH", options->baseline, "A result file, or a folder of them",
               Flags::required);
  flags.option("candidate", "PATH", options->candidate, "The same, after the change",
               Flags::required);
  options->declare(flags, comparison_formats);
  return [options] { return compare_results(options->baseline, options->candidate, *options); };
}

const Command command("compare", "Say whether the candidate's launches are slower (a CI gate)",
                      "  mpibench compare results/main results/branch\n"
                      "  mpibench compare nightly tonight.csv --format junit --output junit.xml",
                      declare);

}  // namespace

ExitCode compare_results(const std::string& baseline, const std::string& candidate,
                         const GateOptions& options) {
  analysis::Timings before = analysis::read_timings({baseline}, warn);
  const Comparison comparison = analysis::compare::compare(
      std::move(before), analysis::read_timings({candidate}, warn), options.criteria);
  emit(report(comparison, options), options.output);
  if (!options.output.empty()) emit(as_page(comparison, Page::Style::terminal, options.all));
  return comparison.exit_code();
}

}  // namespace mpibench::cli
