#include "analysis/jumps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>

namespace mpibench::analysis {
namespace {

using results::Row;

constexpr double least_state_change = 1.3;
constexpr double least_jump = 1.25;
constexpr double least_certain_jump = 1.15;
/// Times drift by up to this much within a launch, unseen by the probes.
constexpr double least_jump_in_lone_launch = 1.4;
/// Over a shorter stretch of sizes, noise drowns the slope.
constexpr double least_slope_span = 1.5;

double size_of(const Row& row) { return static_cast<double>(row.bytes); }
double time_us(const Row& row) { return time_of(row).value; }

/// The time at `b` over that at `a` that the machine's state could explain at most.
double state_change(const Row& a, const Row& b) {
  if (!(a.probe_line_ns > 0.0 && b.probe_line_ns > 0.0)) return 1;
  return b.probe_line_ns.value_or(1) / a.probe_line_ns.value_or(1);
}

/// Two rows of a sweep, and how far the second is off the line through the first.
struct Bracket {
  int low = 0;
  int high = 0;
  double factor = 1;  // 1 if there is no jump

  bool jumps() const { return factor != 1; }
  bool holds(const Bracket& other) const { return low <= other.low && other.high <= high; }
};

/// One method's rows in one launch, by size. A change in the machine's state moves all times, so
/// each row is compared with its nearest neighbours in the same state.
class TimeCurve {
 public:
  TimeCurve(const RowRefs& launch, const std::string& method) {
    for (const Row* row : launch) {
      if (row->method == method && row->bytes > 0) rows_.push_back(row);
    }
    std::ranges::sort(rows_, {}, &Row::bytes);
  }

  int size() const { return static_cast<int>(rows_.size()); }
  const Row& operator[](int i) const { return *rows_[i]; }

  /// Every bracket that says something: a jump, or that there is none.
  std::vector<Bracket> brackets() const {
    std::vector<Bracket> found;
    for (int i = 0; i + 1 < size(); ++i) {
      const std::optional<int> next = neighbour(i, +1);
      if (next) found.push_back({i, *next, step(i, *next)});
      if (next == i + 1) continue;
      const Bracket across_states{i, i + 1, step(i, i + 1)};
      if (across_states.jumps()) found.push_back(across_states);
    }
    return found;
  }

 private:
  std::optional<int> neighbour(int from, int direction, double span = 1) const {
    const auto too_near = [&](int steps) {
      return std::pow(size_of(*rows_[from + direction * steps]) / size_of(*rows_[from]),
                      direction) < span;
    };
    const int room = direction > 0 ? size() - from : from + 1;
    int steps = 1;
    for (int end = room; steps < end;) {
      const int middle = std::midpoint(steps, end);
      too_near(middle) ? steps = middle + 1 : end = middle;
    }
    for (; steps < room; ++steps) {
      const int i = from + direction * steps;
      if (same_machine_state(*rows_[from], *rows_[i])) return i;
    }
    return std::nullopt;
  }

  /// The cost of a further byte: the gentler of the slopes on both sides, as either may itself
  /// hold a jump, and never more than in proportion to the size.
  double slope(int low, int high) const {
    double gentlest = time_us(*rows_[low]) / size_of(*rows_[low]);
    for (const auto& [from, direction] : {std::pair{low, -1}, std::pair{high, +1}}) {
      if (const std::optional<int> to = neighbour(from, direction, least_slope_span)) {
        gentlest = std::min(gentlest, (time_us(*rows_[*to]) - time_us(*rows_[from])) /
                                          (size_of(*rows_[*to]) - size_of(*rows_[from])));
      }
    }
    return std::max(gentlest, 0.0);
  }

  /// The lowest and highest time of a row and its outer neighbour, moved along the slope to the
  /// row's size. A step counts only if both show it, so one stray point is none.
  std::pair<double, double> level(int at, int direction, double per_byte) const {
    const double own = time_us(*rows_[at]);
    const std::optional<int> outer = neighbour(at, direction);
    if (!outer) return {own, own};
    const double moved =
        time_us(*rows_[*outer]) + per_byte * (size_of(*rows_[at]) - size_of(*rows_[*outer]));
    return {std::min(own, moved), std::max(own, moved)};
  }

  double step(int low, int high) const {
    const Row& a = *rows_[low];
    const Row& b = *rows_[high];
    const double state = same_machine_state(a, b) ? 1 : state_change(a, b);
    const double per_byte = slope(low, high);
    const double growth = per_byte * (size_of(b) - size_of(a));
    const auto [before_low, before_high] = level(low, -1, per_byte);
    const auto [after_low, after_high] = level(high, +1, per_byte);

    const double rise = after_low / (before_high + growth) / std::max(state, 1.0);
    const double sure_rise = time_of(b).low / (time_of(a).high + growth);
    if (rise > least_jump && sure_rise > least_certain_jump) return rise;
    if (!neighbour(low, -1)) return 1;  // the first point of a series is often slow
    const double drop = before_low / after_high * std::min(state, 1.0);
    const double sure_drop = time_of(a).low / time_of(b).high;
    return drop > least_jump && sure_drop > least_certain_jump ? 1 / drop : 1;
  }

  RowRefs rows_;
};

/// The jumps that no narrower bracket accounts for. The brackets are in the order of `low`.
std::vector<Bracket> narrowest_jumps(const std::vector<Bracket>& brackets) {
  std::vector<Bracket> found;
  for (const Bracket& bracket : brackets) {
    const auto accounts_for_it = [&](const Bracket& other) {
      return &other != &bracket && other.jumps() && bracket.holds(other);
    };
    if (!bracket.jumps()) continue;
    if (std::none_of(std::ranges::lower_bound(brackets, bracket.low, {}, &Bracket::low),
                     std::ranges::lower_bound(brackets, bracket.high, {}, &Bracket::low),
                     accounts_for_it)) {
      found.push_back(bracket);
    }
  }
  return found;
}

std::vector<Jump> certain_jumps(const RowRefs& launch, const std::string& method) {
  const TimeCurve curve(launch, method);
  std::vector<Jump> jumps;
  for (const Bracket& bracket : narrowest_jumps(curve.brackets())) {
    const Row& a = curve[bracket.low];
    const Row& b = curve[bracket.high];
    const double beyond_proportion = time_us(b) / time_us(a) * size_of(a) / size_of(b);
    if (bracket.factor < 1 || beyond_proportion > least_certain_jump) {
      jumps.push_back({method, a.bytes, b.bytes, bracket.factor});
    }
  }
  return jumps;
}

/// Jumps of one method in one direction.
class Sightings {
 public:
  void add(const Jump& jump) {
    belows_.push_back(jump.below);
    aboves_.push_back(jump.above);
  }
  void sort() {
    std::ranges::sort(belows_);
    std::ranges::sort(aboves_);
  }
  size_t overlapping(const Jump& jump) const {
    return (std::ranges::lower_bound(belows_, jump.above) - belows_.begin()) -
           (std::ranges::upper_bound(aboves_, jump.below) - aboves_.begin());
  }
  /// Takes the jump's range of sizes. False if a jump that was taken earlier overlaps it.
  bool claim(const Jump& jump) {
    const auto next = claimed_.upper_bound(jump.below);
    if (next != claimed_.end() && next->second < jump.above) return false;
    return claimed_.emplace(jump.above, jump.below).second;
  }

 private:
  std::vector<std::int64_t> belows_, aboves_;
  /// The ranges taken so far: each upper size, with its lower size.
  std::map<std::int64_t, std::int64_t> claimed_;
};

}  // namespace

bool probes_differ(const Row& a, const Row& b) {
  return std::ranges::any_of(
      std::array{&Row::probe_cpu_ns, &Row::probe_copy_us, &Row::probe_line_ns}, [&](auto probe) {
        return a.*probe > 0.0 && b.*probe > 0.0 &&
               std::abs(std::log((b.*probe).value_or(1) / (a.*probe).value_or(1))) >=
                   std::log(least_state_change);
      });
}

bool same_machine_state(const Row& a, const Row& b) {
  return std::abs(std::log(state_change(a, b))) < std::log(least_state_change);
}

std::vector<Jump> possible_jumps(const RowRefs& launch, const std::string& method) {
  const TimeCurve curve(launch, method);
  const std::vector<Bracket> brackets = curve.brackets();
  std::vector<Jump> gaps;
  for (const Bracket& jump : narrowest_jumps(brackets)) {
    for (int i = jump.low; i < jump.high; ++i) {
      const bool cleared = std::ranges::any_of(brackets, [&](const Bracket& other) {
        return !other.jumps() && other.holds({i, i + 1}) && jump.holds(other);
      });
      if (!cleared) gaps.push_back({method, curve[i].bytes, curve[i + 1].bytes, jump.factor});
    }
  }
  return gaps;
}

std::vector<Jump> find_jumps(const Contest& contest) {
  std::vector<Jump> seen;
  for (const std::string& method : contest.choices) {
    for (const RowRefs& launch : contest.runs) {
      std::ranges::move(certain_jumps(launch, method), std::back_inserter(seen));
    }
  }
  std::ranges::stable_sort(seen, {}, [](const Jump& jump) { return jump.above - jump.below; });
  std::map<std::pair<std::string, bool>, Sightings> kinds;
  for (const Jump& jump : seen) kinds[{jump.method, jump.factor > 1}].add(jump);
  for (auto& kind : kinds) kind.second.sort();
  std::vector<Jump> agreed;
  for (const Jump& jump : seen) {
    const double size = std::max(jump.factor, 1 / jump.factor);
    if (contest.launches == 1 && size < least_jump_in_lone_launch) continue;
    Sightings& kind = kinds[{jump.method, jump.factor > 1}];
    if (2 * kind.overlapping(jump) > contest.launches && kind.claim(jump)) agreed.push_back(jump);
  }
  std::ranges::stable_sort(agreed, {},
                           [](const Jump& jump) { return std::pair(jump.below, jump.above); });
  return agreed;
}

}  // namespace mpibench::analysis
