#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace mpibench::measure {

/// One method's part in a round.
struct Slot {
  size_t method;
  std::int64_t iterations;
};

struct Sample {
  /// Per iteration.
  double seconds;
  /// Per iteration, with the untimed work between single operations.
  double cost;
  /// Whether some rank lost its core to another process meanwhile.
  bool disturbed = false;
};

/// What the sampling needs from the machine. Every call gives all ranks the same answer, so they
/// all decide alike; a test can put a fake clock here.
class Bench {
 public:
  virtual ~Bench() = default;

  /// Samples the methods in this order.
  virtual std::vector<Sample> run_round(std::span<const Slot> slots) = 0;
  /// Keeps each method's latest sample as a result. Samples that are not kept only guide sampling.
  virtual void keep_round() = 0;
  /// Reads the machine probes, and returns the seconds that this took.
  virtual double probe() = 0;
  /// The seconds from the start of the point to the end of the last round.
  virtual double elapsed() const = 0;
  /// The first rank's value: for decisions whose arithmetic may differ between processors.
  virtual std::int64_t agree(std::int64_t value) = 0;
  /// In a race: sleeps until it is this launch's turn, which does not count as elapsed. The sides
  /// may agree on other iterations.
  virtual void await_turn(std::span<Slot> slots) = 0;
};

struct Sampling {
  size_t methods = 1;
  double precision = 0.02;
  double max_time = 0.25;
  /// Samples are whole multiples of so many iterations.
  int sequence = 1;
  /// The seconds that a reading of the clock takes.
  double clock_cost = 0;
  /// Go on until each method has run so many iterations, if time allows.
  std::int64_t min_iterations = 0;
  /// The fewest turns that the launch takes with others; 0 outside a race.
  std::int64_t fewest_turns = 0;
};

struct Rounds {
  /// Per sample, for each method.
  std::vector<std::int64_t> iterations;
  /// seconds[method][round], per iteration.
  std::vector<std::vector<double>> seconds;
  /// In a race: how many rounds there were at the end of each turn.
  std::vector<size_t> turn_ends;
  /// Whether other processes took the cores so often that the samples say little.
  bool disturbed = false;
};

/// Warms up, calibrates, and samples in shuffled rounds until the intervals are narrow enough or
/// the time is up. Until then, a disturbed sample is done again. There are always enough rounds for
/// an interval. In a race it samples for a fixed number of turns.
Rounds sample_rounds(Bench& bench, const Sampling& sampling, Random& order);

}  // namespace mpibench::measure
