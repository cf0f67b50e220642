#include "analysis/cautions.hpp"

#include "support/text.hpp"

namespace mpibench::analysis {

std::set<std::string> cautions_of(const results::Row& row) {
  std::set<std::string> codes;
  for (const std::string& code : split(row.warnings, ';')) {
    if (code != "not_converged") codes.insert(code);
  }
  return codes;
}

std::string caution_sentence(const std::set<std::string>& codes) {
  return "measured with warnings: " + join({codes.begin(), codes.end()}, ", ");
}

}  // namespace mpibench::analysis
