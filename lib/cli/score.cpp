#include <memory>

#include "cli/reporting.hpp"
#include "report/scores.hpp"

namespace mpibench::cli::score_command {
namespace {

struct Options {
  std::string spec;
  std::string reference;
  std::vector<std::string> paths;
  Output output;
};

ExitCode score(const Options& options) {
  const analysis::Spec spec = read_spec(options.spec, options.reference);
  const results::Dataset dataset = read_rows(options.paths);
  const analysis::Scores scores = score_results(spec, dataset);
  options.output.write([&] { return report::page_of(scores); },
                       {{"csv", [&] { return report::as_csv(scores); }},
                        {"json", [&] { return report::as_json(scores); }}});
  return scores.exit_code();
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("--spec", "FILE", options->spec, "The limits, weights and reference system",
               Flags::required);
  declare_results(flags, options->paths);
  flags.option("--reference", "SYSTEM", options->reference, "Replaces the reference of the spec");
  options->output.declare(flags, {"csv", "json"});
  return [options] { return score(*options); };
}

const Command command("score", Job::systems, "Check systems against a specification, and rank them",
                      "  mpibench score --spec spec.toml current/ bid-a/ bid-b/\n"
                      "  mpibench score --spec spec.toml results/ --format csv --output scores.csv",
                      declare);

}  // namespace
}  // namespace mpibench::cli::score_command
