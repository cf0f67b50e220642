#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "run/options.hpp"

namespace mpibench::cli {

// The flags that several commands about a launch share.

/// What to measure: --scenario, --experiment, --set and --filter.
void declare_request(Flags& flags, scenario::Request& request);
/// Where the rows go and how they are labelled: --output, --force, --system, --tag and --launch.
void declare_labels(Flags& flags, run::Options& options, std::vector<std::string>& tag_texts);

/// "3/5" as the column has it.
std::string read_launch(const std::string& text);

}  // namespace mpibench::cli
