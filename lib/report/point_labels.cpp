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

void PointLabels::add(const results::RowKey& key, std::int64_t asked_bytes) {
  const auto [entry, added] = benchmarks_.try_emplace(key.benchmark);
  Benchmark& benchmark = entry->second;
  if (added) benchmark = {key, traits_of(key), traits_of(key)};
  benchmark.sizes.add(key.bytes, asked_bytes);
  const results::RowKey& first = benchmark.first;
  if (key.params == first.params && key.ranks == first.ranks &&
      key.experiment == first.experiment) {
    return;
  }
  results::Pairs traits = traits_of(key);
  benchmark.seen.insert(traits.begin(), traits.end());
  std::erase_if(benchmark.shared,
                [&](const auto& trait) { return traits[trait.first] != trait.second; });
}

std::string PointLabels::label(const results::RowKey& key) const {
  return key.benchmark + '/' + key.method + what_differs(key);
}

std::string PointLabels::what_differs(const results::RowKey& key,
                                      const results::Pairs& defaults) const {
  const Benchmark& benchmark = benchmarks_.at(key.benchmark);
  results::Pairs traits = traits_of(key);
  for (const auto& trait : defaults) {
    if (benchmark.seen.contains(trait.first)) traits.insert(trait);
  }
  std::string text;
  for (const auto& [name, value] : traits) {
    if (!benchmark.shared.contains(name)) text += fmt::format(" {}={}", name, value);
  }
  return text;
}

}  // namespace mpibench::report
