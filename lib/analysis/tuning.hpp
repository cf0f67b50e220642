#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpibench::analysis {

/// What `tune` found. docs/reference/json.md defines each member, under the same name.
struct Tuning {
  /// A relative change of time with its 95% interval: -0.2 is 20% less. Not measured if `sets` is
  /// 0.
  struct Effect {
    double change = 0, change_low = 0, change_high = 0;
    size_t sets = 0;
  };
  struct Trial {
    enum class Outcome {
      chosen,
      faster,
      adds_nothing,
      no_clear_gain,
      slower,
      rejected,
      inactive,
      no_time
    };

    std::string setting, measured_on;
    Outcome outcome = Outcome::no_time;
    Effect effect = {};
    std::string note = {};
  };
  struct Item {
    std::string name;
    Effect effect;

    static constexpr double least_change = 0.02;
    bool is_slower() const { return effect.change_low > 0 && effect.change > least_change; }
    bool is_faster() const { return effect.change_high < 0 && effect.change < -least_change; }
  };
  enum class Outcome { confirmed, not_confirmed, nothing_found, out_of_time, interrupted };

  std::int64_t schema = 1;
  Outcome outcome = Outcome::nothing_found;
  /// "app", or "the scenario collectives".
  std::string workload;
  std::string mpi_library, file, baseline;
  std::int64_t ranks = 0, nodes = 0;
  /// The best that were found. They are written only if they are confirmed.
  std::vector<Item> settings;
  /// In the confirming launches: at the points that the settings apply to, and at each point.
  Effect effect;
  size_t points_affected = 0;
  std::vector<Item> points;
  std::vector<Trial> trials;
  std::vector<std::string> notes;
};

}  // namespace mpibench::analysis
