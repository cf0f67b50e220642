#include "analysis/compare/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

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
      // Nothing is lost if both sides skip it now and then.
      return Gap{now.key, Gap::Kind::skipped, now.note,
                 now.timings.empty() || before->status != Status::skipped};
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
    if (point.refined || point.timings.empty()) continue;
    const Track* now = candidate.find(point.key);
    if (!is_sample(now, candidate) && (now == nullptr || !gap_of(&point, *now)))
      gaps.push_back({point.key, Gap::Kind::missing, "", true, point.asked_bytes});
  }
  return gaps;
}

void settle_gaps(const std::vector<Pair>& pairs, Comparison& comparison) {
  std::vector<Gap>& gaps = comparison.gaps;
  std::set<results::RowKey> thinned;
  for (const Pair& pair : pairs) {
    if (pair.thinned && !pair.refined) thinned.insert(pair.key);
  }
  for (const Gap& gap : gaps) thinned.erase(gap.key);
  for (const Finding& point : comparison.points) {
    if (point.p_value || !thinned.contains(point.key)) continue;
    gaps.push_back({point.key, Gap::Kind::missing,
                    fmt::format("timed in only {} of {} launches", point.candidate_launches,
                                comparison.candidate.launches),
                    true, point.asked_bytes});
  }
  for (Gap& gap : gaps) {
    if (gap.is_lost() && comparison.criteria.allow_lost) gap.fails_gate = false;
  }
  std::ranges::stable_sort(gaps, {},
                           [](const Gap& gap) { return std::pair(!gap.fails_gate, gap.kind); });
}

}  // namespace mpibench::analysis::compare
