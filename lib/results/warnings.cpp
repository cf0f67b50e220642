#include "results/warnings.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::results {

bool is_mild(std::string_view code) {
  using namespace warnings;
  return code == not_converged.code || code == state_changed.code;
}

std::set<std::string> cautions_of(const Row& row) {
  std::set<std::string> codes;
  for (const std::string& code : split(row.warnings, ';')) {
    if (!is_mild(code)) codes.insert(code);
  }
  return codes;
}

bool has_warning(const Row& row, const Warning& warning) {
  // The search spares most of a million rows the split.
  return row.warnings.find(warning.code) != std::string::npos &&
         std::ranges::count(split(row.warnings, ';'), warning.code) > 0;
}

void add_warning(Row& row, const Warning& warning) {
  if (has_warning(row, warning)) return;
  row.warnings.append(row.warnings.empty() ? "" : ";").append(warning.code);
}

}  // namespace mpibench::results
