#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "report/words.hpp"
#include "results/row.hpp"

namespace mpibench::report {

/// Short names for tables: the benchmark and method, and of the rest only what tells points apart.
class PointLabels {
 public:
  void add(const results::RowKey& key, std::int64_t asked_bytes = 0);
  /// "fields/packed fields=8". The key must have been added.
  std::string label(const results::RowKey& key) const;
  /// " fields=8". A parameter that only other points have is taken from `defaults`.
  std::string what_differs(const results::RowKey& key, const results::Pairs& defaults = {}) const;
  Cell size(const results::RowKey& key) const { return size_cell(key.bytes, sizes_of(key)); }
  const SizeLabels& sizes_of(const results::RowKey& key) const {
    return benchmarks_.at(key.benchmark).sizes;
  }

 private:
  struct Benchmark {
    /// Its points' parameters, ranks and experiment.
    results::KeyComparison traits;
    results::RowKey latest;
    SizeLabels sizes;
  };

  std::map<std::string, Benchmark> benchmarks_;
};

}  // namespace mpibench::report
