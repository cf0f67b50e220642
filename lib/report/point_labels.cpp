#include "report/point_labels.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

results::Pairs traits_of(const results::RowKey& key) {
  results::Pairs traits = key.params.pairs();
  traits["ranks"] = std::to_string(key.ranks);
  traits["experiment"] = key.experiment;
  return traits;
}

}  // namespace

void PointLabels::add(const results::RowKey& key, std::int64_t asked_bytes) {
  const auto [entry, added] = benchmarks_.try_emplace(key.benchmark);
  Benchmark& benchmark = entry->second;
  benchmark.sizes.add(key.bytes, asked_bytes);
  const results::RowKey& latest = benchmark.latest;
  if (!added && key.params == latest.params && key.ranks == latest.ranks &&
      key.experiment == latest.experiment) {
    return;
  }
  benchmark.traits.add(traits_of(benchmark.latest = key));
}

std::string PointLabels::label(const results::RowKey& key) const {
  return key.benchmark + '/' + key.method + what_differs(key);
}

std::string PointLabels::what_differs(const results::RowKey& key,
                                      const results::Pairs& defaults) const {
  results::Pairs traits = traits_of(key);
  traits.insert(defaults.begin(), defaults.end());
  std::string text;
  for (const std::string& name : benchmarks_.at(key.benchmark).traits.differing()) {
    if (traits.contains(name)) text += fmt::format(" {}={}", name, traits.at(name));
  }
  return text;
}

}  // namespace mpibench::report
