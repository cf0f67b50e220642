#include "analysis/compare/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace mpibench::analysis::compare {
namespace {

bool mixes_levels(const Track& before, const Dataset& baseline, const Track& now,
                  const Dataset& candidate) {
  std::set<std::string_view> levels;
  for (const Result& result : before.timings)
    levels.insert(baseline.launches()[result.launch].thread_level());
  for (const Result& result : now.timings)
    levels.insert(candidate.launches()[result.launch].thread_level());
  levels.erase("");
  return levels.size() > 1;
}

bool are_peers(const Pair& a, const Pair& b) {
  const auto point = [](const results::RowKey& key) {
    return std::tie(key.bytes, key.ranks, key.params, key.benchmark, key.experiment);
  };
  return point(a.key) == point(b.key) && a.split == b.split &&
         std::ranges::equal(a.timings, b.timings, {}, &Result::launch, &Result::launch);
}

}  // namespace

bool is_sample(const Track* point, const Dataset& side) {
  if (point == nullptr || point->timings.empty()) return false;
  return !point->refined || 2 * point->timings.size() > side.launches().size();
}

std::vector<Pair> timed_pairs(const Dataset& baseline, const Dataset& candidate) {
  std::vector<Pair> pairs;
  std::set<std::string> levels = baseline.thread_levels();
  levels.merge(candidate.thread_levels());
  const bool several_levels = levels.size() > 1;
  pairs.reserve(candidate.tracks().size());
  for (const Track& point : candidate.tracks()) {
    const Track* before = baseline.find(point.key);
    if (!is_sample(before, baseline) || !is_sample(&point, candidate)) continue;
    Pair& pair = pairs.emplace_back(
        Pair{point.key, before->timings, before->timings.size(), point.asked_bytes});
    pair.mixes_levels = several_levels && mixes_levels(*before, baseline, point, candidate);
    pair.refined = before->refined;
    pair.thinned = point.timings.size() * baseline.launches().size() <
                   before->timings.size() * candidate.launches().size();
    pair.timings.insert(pair.timings.end(), point.timings.begin(), point.timings.end());
  }
  std::ranges::sort(pairs, [](const Pair& a, const Pair& b) { return a.key < b.key; });
  return pairs;
}

std::span<const Pair> first_peers(std::span<const Pair> pairs) {
  size_t count = 1;
  while (count < pairs.size() && are_peers(pairs[0], pairs[count])) ++count;
  return pairs.first(count);
}

std::vector<Pair> relative_to_each_other(std::span<const Pair> peers) {
  std::vector<Pair> relative(peers.begin(), peers.end());
  const auto others = static_cast<double>(peers.size() - 1);
  for (size_t launch = 0; launch < peers[0].timings.size(); ++launch) {
    double total = 0;
    for (const Pair& peer : peers) total += std::log(peer.timings[launch].median_us);
    for (Pair& pair : relative) {
      double& time = pair.timings[launch].median_us;
      time /= std::exp((total - std::log(time)) / others);
    }
  }
  return relative;
}

}  // namespace mpibench::analysis::compare
