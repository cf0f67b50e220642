#include "report/point_labels.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

results::Pairs traits_of(const results::RowKey& key) {
  results::Pairs traits = results::parse_pairs(key.params);
  traits["ranks"] = std::to_string(key.ranks);
  traits["experiment"] = key.experiment;
  return traits;
}

}  // namespace

void PointLabels::add(const results::RowKey& key) {
  const auto [entry, added] = benchmarks_.try_emplace(key.benchmark);
  Benchmark& benchmark = entry->second;
  if (added) benchmark = {key, traits_of(key)};
  benchmark.sizes.add(key.bytes);
  const results::RowKey& first = benchmark.first;
  if (key.params == first.params && key.ranks == first.ranks &&
      key.experiment == first.experiment) {
    return;
  }
  results::Pairs traits = traits_of(key);
  std::erase_if(benchmark.shared,
                [&](const auto& trait) { return traits[trait.first] != trait.second; });
}

std::string PointLabels::label(const results::RowKey& key) const {
  const results::Pairs& shared = benchmarks_.at(key.benchmark).shared;
  std::string text = key.benchmark + '/' + key.method;
  for (const auto& [name, value] : traits_of(key)) {
    if (!shared.contains(name)) text += fmt::format(" {}={}", name, value);
  }
  return text;
}

}  // namespace mpibench::report
