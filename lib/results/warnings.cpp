#include "results/warnings.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::results {

bool thread_level_slows(std::string_view library, std::string_view thread_level) {
  return library.starts_with("Open MPI 4") && !thread_level.empty() && thread_level != "single";
}

std::set<std::string> cautions_of(const Row& row) {
  std::set<std::string> codes;
  for (const std::string& code : split(row.warnings, ';')) {
    if (!is_mild(code)) codes.insert(code);
  }
  return codes;
}

bool has_warning(const Row& row, const Warning& warning) {
  return std::ranges::count(split(row.warnings, ';'), warning.code) > 0;
}

void add_warning(Row& row, const Warning& warning) {
  if (has_warning(row, warning)) return;
  row.warnings.append(row.warnings.empty() ? "" : ";").append(warning.code);
}

}  // namespace mpibench::results
