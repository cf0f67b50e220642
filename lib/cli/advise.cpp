#include <memory>

#include "analysis/advice/advice.hpp"
#include "analysis/advice/formats.hpp"
#include "cli/command.hpp"
#include "results/reader.hpp"

namespace mpibench::cli {
namespace {

struct Options {
  std::vector<std::string> paths;
  std::string format = "terminal";
  std::string output;
};

ExitCode advise(const Options& options) {
  const std::vector<results::Row> rows = results::read_rows(options.paths, warn);
  const auto write = options.format == "json"       ? analysis::advice_json
                     : options.format == "markdown" ? analysis::advice_markdown
                                                    : analysis::advice_terminal;
  emit(write(analysis::advise(rows)), options.output);
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("RESULTS", "", options->paths, "Result files, or folders of them", Flags::required);
  flags.choice("--format", options->format, {"terminal", "markdown", "json"}, "What to write");
  flags.option("--output", "FILE", options->output, "Write there instead of to standard output");
  return [options] { return advise(*options); };
}

const Command command("advise", "Say which method to use for which sizes",
                      "  mpibench advise results/\n"
                      "  mpibench advise open-mpi/ mpich/ --format markdown --output advice.md",
                      declare);

}  // namespace
}  // namespace mpibench::cli
