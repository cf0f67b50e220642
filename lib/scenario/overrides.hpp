#pragma once

#include <string>
#include <vector>

#include "scenario/document.hpp"

namespace mpibench::scenario {

/// Applies each `--set KEY=VALUE` to every benchmark that has the key. It is an error if none has.
void apply_overrides(const std::vector<std::string>& overrides, std::vector<Document>& documents,
                     Files& files);

}  // namespace mpibench::scenario
