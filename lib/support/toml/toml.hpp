#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mpibench/value.hpp"

namespace mpibench {

constexpr std::int64_t max_toml_bytes = 4 << 20;
/// How deep tables and lists may nest, and with them layouts.
constexpr int max_toml_depth = 64;

/// A TOML document, with its keys in lower case. `source` names it in errors.
Value parse_toml(std::string_view written, const std::string& source);

/// One value from the command line. It is TOML in which words need no quotes and a list no
/// brackets: `4KiB`, `64,4KiB`, `[i8,f64]`, `{kind=vector,stride=2}`.
Value parse_flag_value(std::string_view text, const std::string& key, const std::string& source);

}  // namespace mpibench
