#include "analysis/score/score.hpp"

#include <memory>

#include "analysis/score/formats.hpp"
#include "cli/command.hpp"
#include "results/reader.hpp"
#include "support/files.hpp"
#include "toml/toml.hpp"

namespace mpibench::cli {
namespace {

struct Options {
  std::string spec;
  std::string reference;
  std::vector<std::string> paths;
  std::string format = "terminal";
  std::string output;
};

std::string report(const analysis::Scores& scores, const std::string& format) {
  if (format == "json") return score_json(scores);
  if (format == "csv") return score_csv(scores);
  return score_page(scores, format == "markdown" ? Page::Style::markdown : Page::Style::terminal);
}

ExitCode score(const Options& options) {
  const analysis::Spec spec = analysis::parse_spec(read_file(options.spec, max_toml_bytes),
                                                   options.spec, options.reference);
  const analysis::Scores scores = analysis::score(spec, results::read_rows(options.paths, warn));
  emit(report(scores, options.format), options.output);
  return scores.exit_code();
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("--spec", "FILE", options->spec, "The limits, weights and reference system",
               Flags::required);
  flags.option("RESULTS", "", options->paths, "Result files, or folders of them", Flags::required);
  flags.option("--reference", "SYSTEM", options->reference, "Replaces the reference of the spec");
  flags.choice("--format", options->format, {"terminal", "markdown", "csv", "json"},
               "What to write");
  flags.option("--output", "FILE", options->output, "Write there instead of to standard output");
  return [options] { return score(*options); };
}

const Command command("score", "Check systems against a specification, and rank them",
                      "  mpibench score --spec spec.toml current/ bid-a/ bid-b/\n"
                      "  mpibench score --spec spec.toml results/ --format csv --output scores.csv",
                      declare);

}  // namespace
}  // namespace mpibench::cli
