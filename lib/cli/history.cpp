#include "analysis/history/history.hpp"

#include <memory>

#include "analysis/history/formats.hpp"
#include "cli/gate_options.hpp"

namespace mpibench::cli {
namespace {

struct Options : GateOptions {
  std::vector<std::string> results;
};

ExitCode show_history(const Options& options) {
  const auto history = analysis::history::find_history(
      analysis::read_timings(options.results, warn), options.criteria);
  emit(options.format == "json" ? as_json(history) : as_page(history, options.style(), options.all),
       options.output);
  if (!options.output.empty()) emit(as_page(history, Page::Style::terminal, options.all));
  return history.searched_points() > 0 ? ExitCode::ok : ExitCode::undecided;
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("results", "PATH", options->results, "Folders of result files, or files",
               Flags::required);
  options->declare(flags, {"terminal", "markdown", "json"});
  return [options] { return show_history(*options); };
}

const Command command("history", "Find when times changed, in launches made over time",
                      "  mpibench history nightly\n"
                      "  mpibench history nightly --threshold 10% --format markdown",
                      declare);

}  // namespace
}  // namespace mpibench::cli
