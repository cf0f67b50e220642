#include <memory>

#include "cli/reporting.hpp"
#include "report/history.hpp"

namespace mpibench::cli {
namespace {

struct Options : GateOptions {
  std::vector<std::string> results;
};

ExitCode show_history(const Options& options) {
  const auto history =
      analysis::history::find_history(read_times(options.results), options.criteria);
  options.output.write_and_show([&] { return report::page_of(history, options.all); },
                                {{"json", [&] { return report::as_json(history); }}});
  return history.searched_points() > 0 ? ExitCode::ok : ExitCode::undecided;
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("results", "PATH", options->results, "Folders of result files, or files",
               Flags::required);
  options->declare(flags, {"json"});
  return [options] { return show_history(*options); };
}

const Command command("history", Job::regressions,
                      "Find when times changed, in launches made over time",
                      "  mpibench history nightly\n"
                      "  mpibench history nightly --threshold 10% --format markdown",
                      declare);

}  // namespace
}  // namespace mpibench::cli
