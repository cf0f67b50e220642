#include <memory>
#include <utility>

#include "cli/reporting.hpp"
#include "report/comparison.hpp"

namespace mpibench::cli {
namespace {

struct Options : GateOptions {
  std::string baseline, candidate;
};

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("baseline", "PATH", options->baseline, "A result file, or a folder of them",
               Flags::required);
  flags.option("candidate", "PATH", options->candidate, "The same, after the change",
               Flags::required);
  options->declare(flags);
  return [options] {
    return compare_results(options->baseline, options->candidate, *options,
                           analysis::compare::ThreadLevels::must_agree);
  };
}

const Command command("compare", Job::regressions,
                      "Say whether the candidate's launches are slower (a CI gate)",
                      "  mpibench compare results/main results/branch\n"
                      "  mpibench compare nightly tonight.csv --format junit --output junit.xml",
                      declare);

}  // namespace

ExitCode compare_results(const std::string& baseline, const std::string& candidate,
                         const GateOptions& options, analysis::compare::ThreadLevels levels) {
  results::Dataset before = read_times({baseline});
  const report::Comparison comparison = analysis::compare::compare(
      std::move(before), read_times({candidate}), options.criteria, levels);
  options.output.write_and_show([&] { return report::page_of(comparison, options.all); },
                                {{"junit", [&] { return report::as_junit(comparison); }},
                                 {"csv", [&] { return report::as_csv(comparison); }},
                                 {"json", [&] { return report::as_json(comparison); }}});
  return comparison.exit_code();
}

}  // namespace mpibench::cli
