#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/columns.hpp"

namespace mpibench::results::csv {

struct Header {
  /// The line as it stands in the file, without its line end.
  std::string_view line;
  char separator = ',';
  /// In lower case, with underscores for spaces.
  std::vector<std::string> names;
  /// Null where a column is not ours.
  std::vector<const Column*> known;

  bool has(std::string_view name) const;
  /// Whether it heads results, and not samples or some command's output.
  bool heads_results() const;
};

/// The header, if the first line of the text is one.
std::optional<Header> read_header(std::string_view text);
/// The first header in the text. Titles may stand above it.
std::optional<Header> find_header(std::string_view text);

}  // namespace mpibench::results::csv
