#include <memory>

#include "cli/reporting.hpp"
#include "report/history.hpp"

namespace mpibench::cli::history_command {
namespace {

struct Options : GateOptions {
  std::vector<std::string> results;
  bool gate = false;
};

ExitCode show_history(const Options& options) {
  const auto history =
      analysis::history::find_history(read_times(options.results), options.criteria);
  const auto page = [&] {
    report::Page found = report::page_of(history, options.all);
    if (options.gate) found.outcome(report::gate_summary(history));
    return found;
  };
  options.output.write_and_show(page, {{"json", [&] { return report::as_json(history); }}});
  if (options.gate) return history.standing.exit_code;
  return history.searched_points() > 0 ? ExitCode::ok : ExitCode::undecided;
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("results", "PATH", options->results, "Folders of result files, or files",
               Flags::required);
  flags.flag("--gate", options->gate, "Exit with 1 if a point is slower now than at the start");
  options->declare(flags, {"json"});
  return [options] { return show_history(*options); };
}

const Command command("history", Job::regressions,
                      "Find when times changed, in launches made over time",
                      "  mpibench history nightly\n"
                      "  mpibench history nightly --gate\n"
                      "  mpibench history nightly --threshold 10% --format markdown",
                      declare);

}  // namespace
}  // namespace mpibench::cli::history_command
