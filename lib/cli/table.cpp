#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "cli/reporting.hpp"
#include "report/overview.hpp"

namespace mpibench::cli::table_command {
namespace {

struct Options {
  std::vector<std::string> paths, benchmarks;
  Output output;
};

ExitCode show_tables(const Options& options) {
  const results::Dataset dataset = read_rows(options.paths);
  const report::Overview overview = report::overview_of(dataset, [&](const std::string& name) {
    return options.benchmarks.empty() || std::ranges::count(options.benchmarks, name) > 0;
  });
  if (overview.sites.empty()) {
    throw InputError(options.benchmarks.empty()
                         ? "the results have no rows"
                         : "--benchmark: the results have none of that name");
  }

  options.output.write([&] { return report::page_of(overview); },
                       {{"json", [&] { return report::as_json(overview); }}});
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  declare_results(flags, options->paths);
  flags.option("--benchmark", "NAME", options->benchmarks, "Only this one; may be repeated");
  options->output.declare(flags, {"json"});
  return [options] { return show_tables(*options); };
}

const Command command("table", Job::choose,
                      "Show every time over its launches, with the warnings and the gaps",
                      "  mpibench table results/\n"
                      "  mpibench table results/ --benchmark fields --format markdown",
                      declare);

}  // namespace

}  // namespace mpibench::cli::table_command
