#include "analysis/links/faults.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace mpibench::analysis {
namespace {

using LinkKind = LinkFault::Kind;

struct Tally {
  size_t slow = 0, links = 0;

  /// The greater, the likelier that the node is at fault.
  std::pair<double, size_t> guilt() const {
    return {links == 0 ? 0 : static_cast<double>(slow) / static_cast<double>(links), slow};
  }
  /// One slow link could be the fault of either end.
  bool blames_node() const { return slow >= 2 && 4 * slow >= 3 * links; }
};

using Incidence = std::vector<std::vector<const Link*>>;

Incidence links_by_host(const LinkMatrix& matrix) {
  Incidence links(matrix.hosts.size());
  for (const Link& link : matrix.links) {
    for (const size_t host : {link.a, link.b}) links[host].push_back(&link);
  }
  return links;
}

/// Blames the worst node first, then drops its links, which would count against their other ends.
std::set<size_t> slow_nodes(const Incidence& links) {
  std::vector<Tally> tallies;
  std::set<std::pair<std::pair<double, size_t>, size_t>> suspects;
  for (const auto& own : links) {
    const Tally tally{static_cast<size_t>(std::ranges::count_if(own, &Link::slow)), own.size()};
    suspects.emplace(tally.guilt(), tallies.size());
    tallies.push_back(tally);
  }
  std::set<size_t> blamed;
  while (!suspects.empty()) {
    const size_t host = suspects.extract(std::prev(suspects.end())).value().second;
    if (!tallies[host].blames_node()) continue;
    blamed.insert(host);
    for (const Link* link : links[host]) {
      const size_t other = link->a == host ? link->b : link->a;
      Tally& tally = tallies[other];
      if (suspects.erase({tally.guilt(), other}) == 0) continue;
      tally = {tally.slow - (link->slow ? 1 : 0), tally.links - 1};
      suspects.emplace(tally.guilt(), other);
    }
  }
  return blamed;
}

/// The one in the middle of a node's slow links stands for them.
LinkFault::Evidence evidence_of(size_t matrix, std::vector<const Link*> links) {
  const size_t all = links.size();
  std::erase_if(links, [](const Link* link) { return !link->slow; });
  std::ranges::sort(links, {}, &Link::slowdown);
  const Link& middle = *links[(links.size() - 1) / 2];
  return {matrix, middle.median_us, middle.median_us / middle.slowdown, links.size(), all};
}

}  // namespace

std::vector<LinkFault> find_faults(const std::vector<LinkMatrix>& matrices) {
  std::map<std::pair<LinkKind, std::vector<std::string>>, std::vector<LinkFault::Evidence>>
      evidence;
  const auto index = [&](const LinkMatrix& matrix) -> size_t { return &matrix - matrices.data(); };
  std::set<std::string> blamed;
  for (const LinkMatrix& matrix : matrices) {
    const Incidence links = links_by_host(matrix);
    for (const size_t host : slow_nodes(links)) {
      blamed.insert(matrix.hosts[host]);
      evidence[{LinkKind::slow_node, {matrix.hosts[host]}}].push_back(
          evidence_of(index(matrix), links[host]));
    }
  }
  for (const LinkMatrix& matrix : matrices) {
    for (const Link& link : matrix.links) {
      if (!link.slow || blamed.contains(link.host_a) || blamed.contains(link.host_b)) continue;
      evidence[{LinkKind::slow_link, {link.host_a, link.host_b}}].push_back(
          {index(matrix), link.median_us, link.median_us / link.slowdown});
    }
  }
  std::vector<LinkFault> faults;
  faults.reserve(evidence.size());
  for (const auto& [place, sizes] : evidence) {
    faults.push_back({place.first, place.second, sizes});
  }
  return faults;
}

}  // namespace mpibench::analysis
