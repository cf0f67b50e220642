#include <memory>

#include "cli/destination.hpp"
#include "tune/probe.hpp"

namespace mpibench::cli::settings_command {
namespace {

struct Options {
  std::vector<std::string> names, rules;
  bool defaults = false;
  Destination destination{Destination::Holds::source_code};
};

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("NAME", "", options->names, "More environment variables to look at");
  flags.flag("--defaults", options->defaults, "Add the defaults of those that are not at them");
  flags.option("--rule", "OPERATION,RANKS,BYTES", options->rules,
               "Instead, test whether Open MPI follows a rule for this call; may be repeated");
  options->destination.declare(flags);
  return [options] {
    const auto facts = options->rules.empty()
                           ? tune::probe_settings(options->names, options->defaults)
                           : tune::probe_rules(options->rules);
    if (facts) options->destination.write(as_json(*facts));
    return ExitCode::ok;
  };
}

const Command command("settings", Job::other,
                      "Print the MPI settings that the ranks of a launch see, as JSON for `tune`",
                      "  mpirun -np 2 mpibench settings", declare);

}  // namespace
}  // namespace mpibench::cli::settings_command
