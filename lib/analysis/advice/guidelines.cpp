#include "analysis/advice/guidelines.hpp"

#include <algorithm>
#include <cmath>

namespace mpibench::analysis {
namespace {

using results::Row;

constexpr double paired_margin = 1.10;
/// Times at two sizes are not paired, and drift within a launch, so more has to separate them.
constexpr double unpaired_margin = 1.4;

/// A guideline broken at one size.
struct Breach {
  const Row* row = nullptr;
  const Row* rival = nullptr;
  double factor = 1;
  std::int64_t repeats = 1;
};

std::vector<Breach> breaches_of(const Guideline& rule, const Contest& contest) {
  std::vector<Breach> breaches;
  for (const Point& point : contest.points) {
    const Methods rivals = measured_at(point, rule.rivals);
    if (rivals.empty() || !point.has(rule.method)) continue;
    const std::string rival = fastest_at(point, rivals);
    const stats::Estimate ratio = ratio_at(point, rule.method, rival);
    if (ratio.low > paired_margin) {
      breaches.push_back(
          {point.timings(rule.method)[0].row, point.timings(rival)[0].row, ratio.value});
    }
  }
  return breaches;
}

/// The least ratio of the time at `point` to `repeats` times that at `other`, if it is beyond the
/// margin in each launch that measured both in one machine state, and most did.
std::optional<double> excess(const Point& point, const Point& other, const std::string& method,
                             double repeats) {
  const std::span<const Result> rows = point.timings(method), rivals = other.timings(method);
  std::vector<double> ratios;
  for (const Result& own : rows) {
    const auto found = std::ranges::lower_bound(rivals, own.launch, {}, &Result::launch);
    if (found == rivals.end()) break;
    const Row *row = own.row, *rival = found->row;
    if (rival->run_id != row->run_id || !same_machine_state(*row, *rival)) continue;
    if (time_of(*row).low <= unpaired_margin * repeats * time_of(*rival).high) return {};
    ratios.push_back(time_of(*row).value / (repeats * time_of(*rival).value));
  }
  if (2 * ratios.size() <= rows.size()) return {};
  return std::ranges::min(ratios);
}

/// The points that the others are compared with. To stay quick on a long sweep, it takes only the
/// fastest of each stretch of sizes.
std::vector<const Point*> rival_points(const Contest& contest, const std::string& method,
                                       bool per_byte) {
  constexpr size_t most = 64;
  const size_t stretch = (contest.points.size() + most - 1) / most;
  const auto cost = [&](const Point& point) {
    if (!point.has(method) || point.bytes == 0) return HUGE_VAL;
    return time_at(point, method) / (per_byte ? static_cast<double>(point.bytes) : 1);
  };
  std::vector<const Point*> chosen;
  for (std::span rest(contest.points); !rest.empty();) {
    const auto part = rest.first(std::min(stretch, rest.size()));
    chosen.push_back(&*std::ranges::min_element(part, {}, cost));
    rest = rest.subspan(part.size());
  }
  return chosen;
}

/// With `split`, each size against several messages of a smaller size that add up to it. Otherwise
/// against one message of each larger size.
std::vector<Breach> breaches_across_sizes(const Contest& contest, const std::string& method,
                                          bool split) {
  std::vector<Breach> breaches;
  const std::vector<const Point*> others = rival_points(contest, method, split);
  for (const Point& point : contest.points) {
    Breach worst;
    for (const Point* rival : others) {
      const Point& other = *rival;
      if (other.bytes == 0 || other.bytes == point.bytes) continue;
      if (split != (other.bytes < point.bytes)) continue;
      const std::int64_t repeats = split ? (point.bytes - 1) / other.bytes + 1 : 1;
      const double factor = excess(point, other, method, static_cast<double>(repeats)).value_or(0);
      if (factor <= worst.factor) continue;

      worst = {point.timings(method)[0].row, other.timings(method)[0].row, factor, repeats};
    }
    if (worst.row != nullptr) breaches.push_back(worst);
  }
  return breaches;
}

}  // namespace

std::vector<Violation> broken_guidelines(const Contest& contest) {
  std::vector<Violation> violations;
  const Value keys = contest.declared->values(contest.series.params);
  for (const Guideline& guideline : contest.declared->guidelines) {
    if (guideline.against == Guideline::Against::other_values) continue;
    if (guideline.applies != nullptr && !guideline.applies(keys)) continue;
    const std::vector<Breach> breaches =
        guideline.against == Guideline::Against::rivals
            ? breaches_of(guideline, contest)
            : breaches_across_sizes(contest, guideline.method,
                                    guideline.against == Guideline::Against::smaller_sizes);
    if (breaches.empty()) continue;
    std::vector<std::int64_t> sizes(breaches.size());
    std::ranges::transform(breaches, sizes.begin(), [](const Breach& b) { return b.row->bytes; });
    const Breach worst = std::ranges::max(breaches, {}, &Breach::factor);
    violations.push_back({guideline.name, guideline.expectation, contest.site, contest.series,
                          sizes, worst.row, worst.factor, worst.rival, worst.repeats,
                          labels_of(contest.points), contest.declared});
  }
  return violations;
}

}  // namespace mpibench::analysis
