#pragma once

#include <map>
#include <string>

#include "mpibench/value.hpp"

namespace mpibench::results {

/// For each list in the parameters that `params` gives as a hash, that hash and a few words on the
/// list: "[6 × indexed of f64]", "[4096 numbers]".
std::map<std::string, std::string> describe_long_lists(const Value& parameters);

}  // namespace mpibench::results
