#include "analysis/history/step_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/machine_state.hpp"
#include "stats/significance.hpp"
#include "stats/steps.hpp"

namespace mpibench::analysis::history {
namespace {

/// Anything shorter is a spike.
constexpr size_t shortest_level = 3;

/// The median times before and after `split`, in the machine's usual state if it is that of both.
std::pair<double, double> levels_of(std::span<const Result> timings, size_t split) {
  const std::vector<Result> usual = in_usual_state(timings);
  const auto after = std::ranges::lower_bound(usual, timings[split].launch, {}, &Result::launch);
  if (after == usual.begin() || after == usual.end() || jumps_at(timings, split))
    return {median_time(timings.first(split)), median_time(timings.subspan(split))};
  return {median_time({usual.begin(), after}), median_time({after, usual.end()})};
}

/// Proposes many places, then drops the weakest until every one left is a change between the two
/// levels beside it, by the same test as `compare` uses.
class Search {
 public:
  Search(std::span<const Result> timings, const Criteria& criteria, Wandering wandering)
      : timings_(timings),
        criteria_(criteria),
        wandering_(wandering),
        logs_(timings),
        steadied_(stats::steadied(logs_.times, logs_.probes)) {
    propose(steadied_);
    propose(logs_.times);
    for (size_t i = 0; i < places_.size(); ++i) test(i);
    while (drop_weakest()) {
    }
  }

  std::vector<Step> steps() const {
    std::vector<Step> steps;
    for (size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      const size_t begin = begin_of(i), end = end_of(i);
      const auto [earliest, latest] = stats::step_range(window(i), place.at - begin);
      const auto both = timings_.subspan(begin, end - begin);
      const auto [before_us, after_us] = levels_of(both, place.at - begin);
      // Launches that lack this point lie between two of its timings.
      steps.push_back({.launch = timings_[place.at].launch,
                       .earliest = timings_[begin + earliest - 1].launch + 1,
                       .latest = timings_[begin + latest].launch,
                       .before_us = before_us,
                       .after_us = after_us,
                       .figure = figure_of(place.shift),
                       .is_adjusted = place.shift_is_adjusted,
                       .with_machine = machine_may_explain(both, place.at - begin)});
    }
    return steps;
  }

 private:
  struct Place {
    size_t at = 0;
    bool adjusted = false;
    bool holds = false;
    stats::Shift shift;
    bool shift_is_adjusted = false;
  };

  size_t begin_of(size_t i) const { return i == 0 ? 0 : places_[i - 1].at; }
  size_t end_of(size_t i) const {
    return i + 1 == places_.size() ? timings_.size() : places_[i + 1].at;
  }

  /// The two levels beside a place, in the series that shows it best.
  std::span<const double> window(size_t i) const {
    return std::span(places_[i].adjusted ? steadied_ : logs_.times)
        .subspan(begin_of(i), end_of(i) - begin_of(i));
  }

  std::vector<double> residuals_at(size_t i, bool adjusted) const {
    const std::vector<double>& all = adjusted ? steadied_ : logs_.times;
    std::vector<double> residuals;
    for (const auto& [from, to] :
         {std::pair(begin_of(i), places_[i].at), {places_[i].at, end_of(i)}}) {
      const double level = stats::mean(std::span(all).subspan(from, to - from));
      for (size_t at = from; at < to; ++at) residuals.push_back(all[at] - level);
    }
    return residuals;
  }

  void propose(const std::vector<double>& values) {
    for (const size_t at : stats::possible_steps(values, shortest_level)) {
      const auto next = std::ranges::upper_bound(places_, at - shortest_level, {}, &Place::at);
      if (next != places_.end() && next->at < at + shortest_level) continue;
      places_.insert(next, {at, &values == &steadied_});
    }
  }

  void test(size_t i) {
    Place& place = places_[i];
    const size_t begin = begin_of(i);
    if (const size_t best = stats::best_step(window(i), shortest_level)) place.at = begin + best;
    // The search could have chosen any launch, and either direction.
    const auto choices = static_cast<double>(timings_.size());
    // A few odd launches in a row fool the t-test, so the ranks have to bear it out. Where they
    // can't be that sure, the shorter level has to lie beyond the whole rest of the series.
    const size_t shorter = std::min(place.at - begin, end_of(i) - place.at);
    const double surest = stats::least_rank_p_value(shorter, timings_.size() - shorter);
    const double overlap =
        std::min(std::max(surest, criteria_.false_alarms / choices), 0.05 / choices);
    const Change change = measure_change(timings_.subspan(begin, end_of(i) - begin),
                                         place.at - begin, criteria_.threshold, overlap);
    const Evidence evidence =
        std::ranges::min(change.slower, change.faster, {}, &Evidence::p_value);
    const double p_value = criteria_.false_alarms / (2 * choices);
    place.holds = evidence.p_value <= p_value;
    if (place.holds && wandering_ == Wandering::allowed_for)
      place.holds = exceeds_wandering(change.behind(evidence), residuals_at(i, evidence.adjusted),
                                      criteria_.threshold, p_value);
    place.shift = place.holds ? change.behind(evidence) : change.best();
    place.shift_is_adjusted = evidence.adjusted;
  }

  bool drop_weakest() {
    const auto weakest = std::ranges::min_element(places_, {}, [](const Place& place) {
      return std::pair(place.holds, std::abs(place.shift.value) / place.shift.standard_error);
    });
    if (weakest == places_.end() || weakest->holds) return false;
    const size_t i = weakest - places_.begin();
    places_.erase(weakest);
    if (i > 0) test(i - 1);
    if (i < places_.size()) test(i);
    return true;
  }

  std::span<const Result> timings_;
  Criteria criteria_;
  Wandering wandering_;
  LogTimes logs_;
  std::vector<double> steadied_;
  std::vector<Place> places_;
};

}  // namespace

bool exceeds_wandering(stats::Shift change, std::span<const double> residuals, double threshold,
                       double p_value) {
  const auto dot = [&](size_t lag) {
    return std::inner_product(residuals.begin() + lag, residuals.end(), residuals.begin(), 0.0);
  };
  const double seen = dot(0) > 0 ? dot(1) / dot(0) : 0;
  // The fitted levels have taken up a part of the wandering.
  const double hidden = (2 + 8 * seen) / static_cast<double>(residuals.size());
  const double correlation = std::clamp(seen + hidden, 0.0, 0.9);
  change.standard_error *= std::sqrt((1 + correlation) / (1 - correlation));
  change.value = std::abs(change.value);
  return change.p_value() <= p_value && change.interval().low > std::log1p(threshold);
}

bool machine_may_explain(std::span<const Result> timings, size_t split) {
  return jumps_at(timings, split) ||
         !moved_probes(timings.first(split), timings.subspan(split)).empty();
}

std::vector<Step> find_steps(std::span<const Result> timings, const Criteria& criteria,
                             Wandering wandering) {
  return Search(timings, criteria, wandering).steps();
}

}  // namespace mpibench::analysis::history
