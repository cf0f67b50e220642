#include "analysis/compare/gaps.hpp"

#include <algorithm>
#include <array>

namespace mpibench::analysis::compare {
namespace {

using results::Status;

std::optional<Gap> gap_of(const Track* before, const Track& now) {
  const bool worked = before != nullptr && !before->timings.empty();
  const bool known = before != nullptr && !worked && before->status == now.status;
  switch (now.status) {
    case Status::invalid:
      return Gap{now.key, Gap::Kind::invalid, now.note, !known};
    case Status::failed:
      return Gap{now.key, Gap::Kind::failed, now.note, worked};
    case Status::skipped:
      if (!worked || now.refined) return std::nullopt;
      return Gap{now.key, Gap::Kind::skipped, now.note};
    case Status::ok:
      break;
  }
  if (worked || now.refined || now.timings.empty()) return std::nullopt;
  if (before == nullptr || before->status == Status::ok) return Gap{now.key, Gap::Kind::added};
  return Gap{now.key, Gap::Kind::added, "was " + std::string(name_of(before->status))};
}

}  // namespace

std::string_view name_of(Gap::Kind kind) {
  return std::array{"invalid", "failed", "skipped", "missing", "new"}[static_cast<size_t>(kind)];
}

std::vector<Gap> find_gaps(const Dataset& baseline, const Dataset& candidate) {
  std::vector<Gap> gaps;
  for (const Track& point : candidate.tracks()) {
    if (auto gap = gap_of(baseline.find(point.key), point))
      gaps.emplace_back(std::move(*gap)).asked_bytes = point.asked_bytes;
  }
  for (const Track& point : baseline.tracks()) {
    const Track* now = candidate.find(point.key);
    const bool absent = now == nullptr || (now->timings.empty() && now->status == Status::ok);
    if (absent && !point.refined && !point.timings.empty()) {
      gaps.push_back({.key = point.key, .asked_bytes = point.asked_bytes});
    }
  }
  std::ranges::stable_sort(gaps, {},
                           [](const Gap& gap) { return std::pair(!gap.fails_gate, gap.kind); });
  return gaps;
}

}  // namespace mpibench::analysis::compare
