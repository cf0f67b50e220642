#include "cli/launch_flags.hpp"

#include <fmt/format.h>

namespace mpibench::cli {

void declare_request(Flags& flags, scenario::Request& request) {
  flags.option("--scenario", "FILE|NAME", request.scenarios,
               "A scenario file, or a shipped one's name; may be repeated");
  flags.option("--experiment", "NAME", request.experiment,
               "Run one experiment without a file; --set gives its keys");
  flags.option("--set", "KEY=VALUE", request.overrides,
               "Override a key in every benchmark that has it");
  flags.option("--filter", "REGEX", request.filter, "Run only the matching benchmark/method");
}

void declare_labels(Flags& flags, run::Options& options, std::vector<std::string>& tag_texts) {
  flags.option("-o,--output", "FILE|FOLDER", options.output,
               "A file such as options.csv, or a folder (default: results/)");
  flags.flag("--force", options.force, "Overwrite existing files");
  flags.option("--system", "NAME", options.system,
               "The system's name in the results (default: the cluster's, or else the host's)");
  flags.option("--tag", "KEY=VALUE", tag_texts, "Record a commit, a driver version or the like");
  flags.parsed(
      "--launch", "I/N", [&options](Flags::Text text) { options.launch = read_launch(text); },
      "Record that this is launch I of N planned ones");
}

std::string read_launch(const std::string& text) {
  const auto number = results::parse_launch(text);
  if (!number) throw InputError("expected I/N, such as 3/5, with I from 1 to N");
  return fmt::format("{} of {}", number->first, number->second);
}

}  // namespace mpibench::cli
