#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/reporting.hpp"
#include "report/scores.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"

namespace mpibench::cli {
namespace {

struct Options {
  std::string spec;
  std::string reference;
  std::vector<std::string> paths;
  Output output;
};

void require_all_points(const analysis::SystemScore& reference, const analysis::Spec& spec) {
  for (const analysis::PointScore& result : reference.points) {
    if (!result.gap) continue;
    const auto point = std::ranges::find(spec.points, result.point, &analysis::SpecPoint::name);
    Value(false, point->name, point->place)
        .fail(printable(fmt::format("the reference, {}, has no figure to score against ({}); "
                                    "correct the point, or set weight = 0",
                                    reference.name, report::describe(result.gap))));
  }
}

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

analysis::Spec read_spec(const std::string& path, const std::string& reference) {
  return analysis::parse_spec(read_input(path, max_toml_bytes), path, reference);
}

analysis::Scores score_results(const analysis::Spec& spec, const results::Dataset& dataset) {
  analysis::Scores scores = analysis::score(spec, dataset);
  for (const analysis::SystemScore& system : scores.systems) {
    if (system.is_reference) require_all_points(system, spec);
  }
  return scores;
}

}  // namespace mpibench::cli
