#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "support/random.hpp"

namespace mpibench::analysis {

/// A made-up machine: a cost for each method by size, from which it makes the driver's rows.
struct Model {
  struct Method {
    std::string name;
    std::function<double(double)> time_us;
    results::Row::Number setup_us = {};
    std::string caveat = {};
  };

  std::vector<Method> methods;
  /// Each time is off by up to this fraction, and the intervals say so.
  double noise = 0.01;
  /// The chance that a point finds the machine in a state that triples all times.
  double slow_state = 0;
  Random random{1};
  results::Row common = [] {
    results::Row row;
    row.run_id = "1";
    row.system = "here";
    row.benchmark = row.experiment = "fields";
    row.ranks = row.world_ranks = 2;
    return row;
  }();
  std::vector<results::Row> rows = {};

  void measure(std::int64_t bytes, bool refined = false) {
    const double state = random.uniform() < slow_state ? 3 : 1;
    double baseline_us = 0;
    for (const Method& method : methods) {
      const double error = 1 + noise * (2 * random.uniform() - 1);
      const double time = method.time_us(static_cast<double>(bytes)) * state * error;
      if (baseline_us == 0) baseline_us = time;
      results::Row& row = rows.emplace_back(common);
      row.method = method.name;
      row.baseline = methods.front().name;
      row.bytes = bytes;
      row.refined = refined;
      row.median_us = time;
      row.ci_low_us = time / (1 + noise);
      row.ci_high_us = time * (1 + noise);
      row.ratio = time / baseline_us;
      row.ratio_low = time / baseline_us / (1 + 1.5 * noise);
      row.ratio_high = time / baseline_us * (1 + 1.5 * noise);
      row.setup_us = method.setup_us;
      row.caveat = method.caveat;
      row.probe_line_ns = 90 * state;
    }
  }

  void sweep(std::int64_t from, std::int64_t to, std::int64_t factor) {
    for (std::int64_t bytes = from; bytes <= to; bytes *= factor) measure(bytes);
  }
};

/// A message's time with an eager limit of 4040 bytes.
inline double message_us(double bytes) { return 0.3 + bytes / 1e4 + (bytes > 4040 ? 3 : 0); }

/// Four arrays. Packing wins, except where only the packed message is past the eager limit.
inline Model window_model() {
  return {{{"multi_send", [](double bytes) { return 4 * message_us(bytes / 4); }},
           {"packed", [](double bytes) { return message_us(bytes) + bytes / 1e5; }}}};
}

inline std::function<double(double)> constant(double time_us) {
  return [time_us](double) { return time_us; };
}

}  // namespace mpibench::analysis
