#include "analysis/links/links.hpp"

#include <algorithm>
#include <memory>

#include "analysis/links/formats.hpp"
#include "cli/command.hpp"
#include "results/reader.hpp"
#include "support/text.hpp"
#include "toml/toml.hpp"

namespace mpibench::cli {
namespace {

using analysis::Network;

struct Options {
  std::vector<std::string> paths;
  std::optional<double> factor;
  std::string format = "terminal";
  std::string output;
};

double read_factor(const std::string& text) {
  const double factor = parse_flag_value(text, "", "").number();
  if (factor <= 1) throw InputError("must be more than 1, such as 1.5");
  return factor;
}

std::string report(const std::vector<Network>& networks, const std::string& format) {
  if (format == "json") return links_json(networks);
  return links_page(networks, format == "markdown" ? Page::Style::markdown : Page::Style::terminal);
}

ExitCode links(const Options& options) {
  const std::vector<Network> networks =
      analysis::analyse_links(results::read_rows(options.paths, warn), options.factor);
  if (networks.empty()) {
    throw InputError(printable(join(options.paths, ", ")) +
                     ": no links were measured; the scenario `acceptance` measures them");
  }
  emit(report(networks, options.format), options.output);
  const auto faultless = [](const Network& network) { return network.faults.empty(); };
  if (!std::ranges::all_of(networks, faultless)) return ExitCode::gate_failed;
  return std::ranges::all_of(networks, &Network::can_judge) ? ExitCode::ok : ExitCode::undecided;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("RESULTS", "", options->paths, "Result files, or folders of them", Flags::required);
  flags.parsed(
      "--factor", "X", [options](const std::string& text) { options->factor = read_factor(text); },
      "A link is slow above X times the typical time (default: from the spread)");
  flags.choice("--format", options->format, {"terminal", "markdown", "json"}, "What to write");
  flags.option("--output", "FILE", options->output, "Write there instead of to standard output");
  return [options] { return links(*options); };
}

const Command command("links", "Name slow nodes and slow links; exits with 1 if there are any",
                      "  mpibench links results/acceptance.csv\n"
                      "  mpibench links results/ --factor 1.2 --format markdown",
                      declare);

}  // namespace
}  // namespace mpibench::cli
