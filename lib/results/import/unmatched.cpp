#include "results/import/unmatched.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "results/import/tests.hpp"

namespace mpibench::results::import {

void Unmatched::pair_up() {
  std::map<std::string, std::ptrdiff_t> open;
  std::set<std::string> answered;
  for (const Start& start : starts) ++open[start.job.command[0]];
  std::erase_if(tables, [&](const Listing& table) {
    const auto program = std::ranges::find_if(
        open, [&](const auto& it) { return it.second > 0 && is_printed_by(table, it.first); });
    if (program == open.end()) return false;
    --program->second;
    answered.insert(program->first);
    return true;
  });
  for (Start& start : std::exchange(starts, {})) {
    const std::string program = start.job.command[0];
    if (open[program]-- <= 0) continue;
    start.is_certain = !answered.contains(program);
    starts.push_back(std::move(start));
  }
}

}  // namespace mpibench::results::import
