#include "measure/rounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "stats/median.hpp"

namespace mpibench::measure {
namespace {

using std::int64_t;
using Times = std::vector<std::vector<double>>;

constexpr int max_calibration_rounds = 8;
constexpr int pilot_rounds = 10;
constexpr int64_t min_planned_rounds = 24;
constexpr int64_t max_rounds = 20'000;
constexpr double probe_share = 0.04;
/// In seconds. A machine's state lasts a millisecond or more, so rounds within a shorter time look
/// more precise than they are.
constexpr double least_span = 12e-3;
constexpr double drift_share = 0.1;
constexpr double fewest_phases = 40;
/// For how long an idle machine's own daemons may take a core. Repeats get at least that.
constexpr double longest_hiccup = 20e-3;
constexpr int most_chance_repeats = 3;
constexpr double shortest_turn = 1e-3, longest_turn = 2e-3;

/// Long enough to hide the clock, but no longer: the machine drifts, so the closer together the
/// samples of a round are, the better they pair.
double sample_seconds(const Sampling& sampling) {
  const double share = sampling.max_time / (100.0 * static_cast<double>(sampling.methods));
  return std::max(std::clamp(share, 20e-6, 50e-6), 200 * sampling.clock_cost);
}

/// Every series that gets an interval: each method's times, and its ratios to the first method's.
Times estimated_series(const Times& times) {
  Times series = times;
  for (size_t method = 1; method < times.size(); ++method) {
    auto& ratios = series.emplace_back(times[0].size());
    std::ranges::transform(times[method], times[0], ratios.begin(), std::divides());
  }
  return series;
}

/// The interquartile range, as a share of the median.
double spread_of(const std::vector<double>& values) {
  return (stats::quantile(values, 0.75) - stats::quantile(values, 0.25)) / stats::median(values);
}

int64_t rounds_needed(const Times& pilot, double precision) {
  double spread = 0;
  for (const auto& values : estimated_series(pilot)) spread = std::max(spread, spread_of(values));
  // For normal data, a median's 95% interval reaches 1.82 interquartile ranges over sqrt(n) each
  // way. Ten rounds measure that range poorly, hence the margin.
  constexpr double margin = 2;
  const double needed = margin * std::pow(1.82 * spread / precision, 2);
  return static_cast<int64_t>(std::min<double>(needed, max_rounds));
}

class Sampler {
 public:
  Sampler(Bench& bench, const Sampling& sampling, Random& order)
      : bench_(bench), sampling_(sampling), order_(order) {
    for (size_t method = 0; method < sampling.methods; ++method) {
      slots_.push_back({method, sampling.sequence});
    }
  }

  Rounds run() {
    calibrate();
    Rounds rounds{std::vector<int64_t>(sampling_.methods), Times(sampling_.methods)};
    if (sampling_.fewest_turns > 0) bench_.await_turn(slots_);
    for (const Slot& slot : slots_) rounds.iterations[slot.method] = slot.iterations;
    sampling_.fewest_turns > 0 ? take_turns(rounds) : converge(rounds);
    rounds.disturbed = stays_disturbed(std::ssize(rounds.seconds[0]));
    return rounds;
  }

 private:
  void take_turns(Rounds& rounds) {
    // A longer `max_time` gives more turns, not longer ones.
    const size_t fewest_turns = sampling_.fewest_turns;
    const double length =
        std::clamp(sampling_.max_time / fewest_turns, shortest_turn, longest_turn);
    const size_t turns = std::clamp<size_t>(std::llround(sampling_.max_time / length), fewest_turns,
                                            std::max<size_t>(fewest_turns, 1000));
    const double limit = bench_.elapsed() + 3 * length * static_cast<double>(turns);
    for (size_t turn = 0; turn < turns; ++turn) {
      if (turn >= stats::min_interval_samples && bench_.elapsed() >= limit) break;
      if (turn > 0) bench_.await_turn({});
      // Warm the caches, which the other sides have used. A very long round does that by itself.
      if (round_seconds_ < 4 * length) bench_.run_round(slots_);
      const double end = bench_.elapsed() + length;
      do {
        probe_if_due();
        keep(shuffled_round(end), rounds);
      } while (bench_.elapsed() < end);
      rounds.turn_ends.push_back(rounds.seconds[0].size());
    }
  }

  void converge(Rounds& rounds) {
    // Stopping at the first narrow interval would favour lucky ones. So a pilot, which is then
    // discarded, fixes the rounds. If they fall short their number doubles, so checks stay few.
    int64_t planned = std::max(min_planned_rounds, bench_.agree(pilot()));
    planned = std::max(planned, sampling_.min_iterations / std::ranges::min(rounds.iterations) + 1);
    const double start = bench_.elapsed();
    for (int64_t done = 0; done < max_rounds; ++done) {
      if (done >= stats::min_interval_samples && bench_.elapsed() >= sampling_.max_time) break;
      if (done == planned && bench_.elapsed() - start < least_span) ++planned;
      if (done == planned) {
        if (bench_.agree(may_stop(rounds.seconds) ? 1 : 0) == 1) break;
        planned *= 2;
      }
      probe_if_due();
      const std::vector<Sample> samples = shuffled_round(sampling_.max_time);
      if (done >= stats::min_interval_samples && std::ranges::any_of(samples, &Sample::disturbed))
        break;
      keep(samples, rounds);
    }
  }

  /// Rounds average noise away, but not the machine's drift. So a time that only drift keeps
  /// imprecise gets a part of the time. Ratios, which decide verdicts, get all of it.
  bool may_stop(const Times& times) const {
    const auto precise = [&](const std::vector<double>& values) {
      return stats::serial_median_interval(values)->relative_width() <= sampling_.precision;
    };
    const auto only_drifts = [&](const std::vector<double>& values) {
      return stats::median_interval(values)->relative_width() <= sampling_.precision;
    };
    // A drifting time needs enough independent rounds to show how far and how slowly it drifts.
    const auto has_seen_enough = [&](const std::vector<double>& values) {
      return spread_of(values) <= sampling_.precision ||
             stats::effective_count(values) >= fewest_phases;
    };
    if (!std::ranges::all_of(times, has_seen_enough)) return false;
    const Times series = estimated_series(times);
    if (!std::ranges::all_of(std::span(series).subspan(times.size()), precise)) return false;
    return std::ranges::all_of(times, precise) ||
           (bench_.elapsed() >= drift_share * sampling_.max_time &&
            std::ranges::all_of(times, only_drifts));
  }

  /// Doubles as the warm-up. It goes by the cheapest round, since the first ones hold one-off
  /// costs.
  void calibrate() {
    std::vector<double> cost(sampling_.methods, std::numeric_limits<double>::infinity());
    for (int round = 0; round < max_calibration_rounds; ++round) {
      const std::vector<Sample> samples = undisturbed_round(sampling_.max_time / 4);
      bool grew = false;
      for (size_t i = 0; i < slots_.size(); ++i) {
        cost[i] = std::min(cost[i], std::max(samples[i].cost, 1e-9));
        const double sequences = sample_seconds(sampling_) / (cost[i] * sampling_.sequence);
        // Powers of two, so that methods of like speed get the same number.
        const auto wanted = std::bit_ceil(static_cast<std::uint64_t>(std::ceil(sequences)));
        const int64_t iterations = static_cast<int64_t>(wanted) * sampling_.sequence;
        grew = grew || iterations > slots_[i].iterations;
        slots_[i].iterations = std::min(iterations, 16 * slots_[i].iterations);
      }
      const bool slow = bench_.elapsed() > sampling_.max_time / 4;
      if (!grew && round >= (slow ? 1 : 2)) break;
    }
  }

  /// Where time is short, the time limit decides, and a pilot would only waste rounds.
  int64_t pilot() {
    const double left = sampling_.max_time - bench_.elapsed();
    if (left < (pilot_rounds + min_planned_rounds) * round_seconds_) return 0;
    Times times(sampling_.methods);
    for (int round = 0; round < pilot_rounds; ++round)
      append(shuffled_round(sampling_.max_time / 2), times);
    return rounds_needed(times, sampling_.precision);
  }

  void probe_if_due() {
    if (bench_.elapsed() >= next_probe_) {
      // A reading that was held up must not put off all the later ones.
      probe_seconds_ = std::min(probe_seconds_, bench_.probe());
      next_probe_ = bench_.elapsed() + probe_seconds_ / probe_share;
    }
  }

  /// A median tolerates a few disturbed samples. But if repeats left time for only a few rounds,
  /// those ran in short gaps between disturbances, with cold caches.
  bool stays_disturbed(int64_t rounds) const {
    const bool starved = rounds < min_planned_rounds && repeats_ > most_chance_repeats &&
                         redone_seconds_ > longest_hiccup &&
                         spoilt_seconds_ + redone_seconds_ > bench_.elapsed() / 3;
    return starved || 4 * std::ranges::max(kept_disturbed_) > rounds;
  }

  void append(const std::vector<Sample>& samples, Times& times) const {
    for (size_t i = 0; i < slots_.size(); ++i)
      times[slots_[i].method].push_back(samples[i].seconds);
  }

  void keep(const std::vector<Sample>& samples, Rounds& rounds) {
    bench_.keep_round();
    append(samples, rounds.seconds);
    for (size_t i = 0; i < slots_.size(); ++i)
      kept_disturbed_[slots_[i].method] += samples[i].disturbed ? 1 : 0;
  }

  std::vector<Sample> shuffled_round(double limit) {
    order_.shuffle(slots_);
    return undisturbed_round(limit);
  }

  /// A round whose disturbed samples are done again, until the point has taken `limit` seconds.
  std::vector<Sample> undisturbed_round(double limit) {
    const double start = bench_.elapsed();
    std::vector<Sample> samples = bench_.run_round(slots_);
    round_seconds_ = bench_.elapsed() - start;
    if (std::ranges::any_of(samples, &Sample::disturbed)) spoilt_seconds_ += round_seconds_;
    for (size_t i = 0; i < slots_.size(); ++i) {
      while (samples[i].disturbed &&
             (bench_.elapsed() < limit || redone_seconds_ < longest_hiccup)) {
        const double again = bench_.elapsed();
        samples[i] = bench_.run_round({&slots_[i], 1}).front();
        redone_seconds_ += bench_.elapsed() - again;
        ++repeats_;
      }
    }
    return samples;
  }

  Bench& bench_;
  const Sampling& sampling_;
  Random& order_;
  std::vector<Slot> slots_;
  /// For each method: the disturbed samples that had to be kept.
  std::vector<int64_t> kept_disturbed_ = std::vector<int64_t>(sampling_.methods);
  double round_seconds_ = 0;
  /// Spent on the rounds that had a disturbed sample, and on the repeats.
  double spoilt_seconds_ = 0, redone_seconds_ = 0;
  int64_t repeats_ = 0;
  double probe_seconds_ = std::numeric_limits<double>::infinity();
  double next_probe_ = 0;
};

}  // namespace

Rounds sample_rounds(Bench& bench, const Sampling& sampling, Random& order) {
  return Sampler(bench, sampling, order).run();
}

}  // namespace mpibench::measure
