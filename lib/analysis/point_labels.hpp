#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "results/row.hpp"

namespace mpibench::analysis {

/// "fields/packed/types=[i8,f64]/ranks:2/bytes:4096". It depends on the key alone, so other tools
/// can follow a point by it.
std::string full_label(const results::RowKey& key);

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

}  // namespace mpibench::analysis
