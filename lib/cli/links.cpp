#include <algorithm>
#include <memory>

#include "cli/reporting.hpp"
#include "report/links.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"

namespace mpibench::cli::links_command {
namespace {

using analysis::Network;

struct Options {
  std::vector<std::string> paths;
  std::optional<double> factor;
  Output output;
};

double read_factor(const std::string& text) {
  const double factor = parse_flag_value(text, "", "").number();
  if (factor <= 1) throw InputError("must be more than 1, such as 1.5");
  return factor;
}

ExitCode links(const Options& options) {
  const results::Dataset dataset = read_rows(options.paths);
  const std::vector<Network> networks = analysis::analyse_links(dataset, options.factor);
  if (networks.empty()) {
    throw InputError(printable(join(options.paths, ", ")) +
                     ": no links were measured; the scenario `acceptance` measures them");
  }
  options.output.write([&] { return report::page_of(networks); },
                       {{"json", [&] { return report::as_json(networks); }}});
  const auto faultless = [](const Network& network) { return network.faults.empty(); };
  if (!std::ranges::all_of(networks, faultless)) return ExitCode::gate_failed;
  const auto decided = [](const Network& network) {
    return network.can_judge() && !network.has_fast_links();
  };
  return std::ranges::all_of(networks, decided) ? ExitCode::ok : ExitCode::undecided;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  declare_results(flags, options->paths);
  flags.parsed(
      "--factor", "X", [options](const std::string& text) { options->factor = read_factor(text); },
      "A link is slow above X times the typical time (default: from the spread)");
  options->output.declare(flags, {"json"});
  return [options] { return links(*options); };
}

const Command command("links", Job::systems,
                      "Name slow nodes and slow links; exits with 1 if there are any",
                      "  mpibench links results/acceptance.csv\n"
                      "  mpibench links results/ --factor 1.2 --format markdown",
                      declare);

}  // namespace
}  // namespace mpibench::cli::links_command
