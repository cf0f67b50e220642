#include "analysis/crossovers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analysis/contest.hpp"
#include "analysis/jumps.hpp"

namespace mpibench::analysis {
namespace {

/// Neighbouring sizes with something between them. `stake` is the logarithm of the factor in time
/// that not knowing the place may cost a user.
struct Gap {
  std::int64_t below = 0;
  std::int64_t above = 0;
  double stake = 0;
};

double log_loss(const Point& point, const std::string& method, const Methods& rivals) {
  return std::log(ratio_at(point, method, fastest_at(point, measured_at(point, rivals))).value);
}

/// What the best compromise loses, if each method is clearly slower at one of the two points.
std::optional<double> change_of_winner(const Point& a, const Point& b, const Methods& methods) {
  const Methods both = measured_at(b, measured_at(a, methods));
  if (both.empty()) return std::nullopt;
  double least = std::numeric_limits<double>::infinity();
  for (const std::string& method : both) {
    if (!clearly_slower(a, method, fastest_at(a, both)) &&
        !clearly_slower(b, method, fastest_at(b, both))) {
      return std::nullopt;
    }
    least = std::min(least, log_loss(a, method, both) + log_loss(b, method, both));
  }
  return least;
}

void add_changes_of_winner(const Contest& contest, std::vector<Gap>& gaps) {
  // A change of winner changes the advice for certain, where a jump only may.
  constexpr double weight = 3;
  for (size_t i = 0; i + 1 < contest.points.size(); ++i) {
    const Point& a = contest.points[i];
    const Point& b = contest.points[i + 1];
    for (const Methods* methods : {&contest.drop_in, &contest.choices}) {
      if (const std::optional<double> loss = change_of_winner(a, b, *methods)) {
        gaps.push_back({a.bytes, b.bytes, weight * *loss});
      }
    }
  }
}

void add_jumps(const Contest& contest, const RowRefs& launch, std::vector<Gap>& gaps) {
  for (const std::string& method : contest.choices) {
    for (const Jump& jump : possible_jumps(launch, method)) {
      // The jump of a method that is far behind on both sides can wait.
      double behind = std::numeric_limits<double>::infinity();
      for (const Point& point : contest.points) {
        if (point.bytes != jump.below && point.bytes != jump.above) continue;
        behind = std::min(behind, log_loss(point, method, contest.choices));
      }
      gaps.push_back({jump.below, jump.above, std::abs(std::log(jump.factor)) / std::exp(behind)});
    }
  }
}

std::optional<std::int64_t> middle(const Gap& gap, const std::set<std::int64_t>& tried) {
  std::int64_t below = gap.below;
  if (const auto next = tried.lower_bound(gap.above); next != tried.begin()) {
    below = std::max(below, *std::prev(next));
  }
  const auto low = static_cast<double>(below);
  const auto high = static_cast<double>(gap.above);
  if (gap.above - below < 2 || high <= low * refinement_precision) return std::nullopt;
  return std::clamp<std::int64_t>(std::llround(std::sqrt(low * high)), below + 1, gap.above - 1);
}

}  // namespace

std::optional<std::int64_t> next_refinement(std::span<const results::Row> rows,
                                            const std::set<std::int64_t>& tried) {
  std::vector<Gap> gaps;
  for (const Contest& contest : contests_of(Dataset(rows))) {
    add_changes_of_winner(contest, gaps);
    for (const RowRefs& launch : contest.runs) add_jumps(contest, launch, gaps);
  }
  std::ranges::stable_sort(gaps, std::greater(), &Gap::stake);
  for (const Gap& gap : gaps) {
    if (const std::optional<std::int64_t> size = middle(gap, tried)) return size;
  }
  return std::nullopt;
}

}  // namespace mpibench::analysis
