#include <algorithm>
#include <memory>

#include "cli/reporting.hpp"
#include "report/gbench.hpp"
#include "support/text.hpp"

namespace mpibench::cli::export_command {
namespace {

struct Options {
  std::vector<std::string> results;
  std::string format = "gbench";
  Destination output;
};

ExitCode export_results(const Options& options) {
  const results::Dataset dataset = read_times(options.results);
  const auto untimed = std::ranges::count_if(
      dataset.tracks(), [](const results::Track& point) { return point.timings.empty(); });
  if (untimed == std::ssize(dataset.tracks())) {
    throw InputError(join(options.results, ", ") + ": no row has the status ok");
  }
  if (untimed > 0) warn("left out " + plural(untimed, "point") + " with no time in any launch");
  options.output.write(report::as_gbench(dataset));
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("results", "PATH", options->results, "Result files, or folders of them",
               Flags::required);
  flags.choice("--format", options->format, {"gbench"}, "Google Benchmark's JSON");
  options->output.declare(flags);
  return [options] { return export_results(*options); };
}

const Command command("export", Job::regressions, "Write results in another tool's format",
                      "  mpibench export --format gbench results/main --output main.json", declare);

}  // namespace
}  // namespace mpibench::cli::export_command
