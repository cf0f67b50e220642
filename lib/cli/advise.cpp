#include <memory>

#include "analysis/advice/advice.hpp"
#include "cli/reporting.hpp"
#include "report/advice.hpp"

namespace mpibench::cli {
namespace {

struct Options {
  std::vector<std::string> paths;
  Output output;
};

ExitCode advise(const Options& options) {
  const results::Dataset dataset = read_rows(options.paths);
  const analysis::Advice advice = analysis::advise(dataset);
  options.output.write([&] { return report::page_of(advice); },
                       {{"json", [&] { return report::as_json(advice); }}});
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  declare_results(flags, options->paths);
  options->output.declare(flags, {"json"});
  return [options] { return advise(*options); };
}

const Command command("advise", "Say which method to use for which sizes",
                      "  mpibench advise results/\n"
                      "  mpibench advise open-mpi/ mpich/ --format markdown --output advice.md",
                      declare);

}  // namespace
}  // namespace mpibench::cli
