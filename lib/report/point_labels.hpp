#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "results/row.hpp"

namespace mpibench::report {

/// Short names for tables: the benchmark and method, and of the rest only what tells points apart.
class PointLabels {
 public:
  void add(const results::RowKey& key);
  /// "fields/packed fields=8". The key must have been added.
  std::string label(const results::RowKey& key) const;

 private:
  struct Benchmark {
    results::RowKey first;
    /// The parameters, ranks and experiment that all of its points share.
    results::Pairs shared;
  };

  std::map<std::string, Benchmark> benchmarks_;
};

}  // namespace mpibench::report
