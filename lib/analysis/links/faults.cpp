#include "analysis/links/faults.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "stats/median.hpp"

namespace mpibench::analysis {
namespace {

using Hosts = std::set<std::string>;
using Kind = LinkFault::Kind;

struct Tally {
  std::vector<double> slow_us;
  size_t links = 0;

  double share() const { return static_cast<double>(slow_us.size()) / static_cast<double>(links); }
  /// One slow link could be the fault of either end.
  bool blames_node() const { return slow_us.size() >= 2 && share() >= 0.75; }
};

bool touches(const Link& link, const Hosts& hosts) {
  return hosts.contains(link.host_a) || hosts.contains(link.host_b);
}

std::map<std::string, Tally> tally(const LinkMatrix& matrix) {
  std::map<std::string, Tally> tallies;
  for (const Link& link : matrix.links) {
    for (const std::string* host : {&link.host_a, &link.host_b}) {
      ++tallies[*host].links;
      if (link.slow) tallies[*host].slow_us.push_back(link.median_us);
    }
  }
  return tallies;
}

/// The worst node first, and then without its links, which would count against their other ends.
Hosts slow_nodes(LinkMatrix matrix) {
  Hosts blamed;
  while (true) {
    std::map<std::string, Tally> tallies = tally(matrix);
    std::erase_if(tallies, [](const auto& entry) { return !entry.second.blames_node(); });
    if (tallies.empty()) return blamed;
    const auto guilt = [](const auto& entry) {
      return std::pair(entry.second.share(), entry.second.slow_us.size());
    };
    blamed.insert(std::ranges::max_element(tallies, {}, guilt)->first);
    std::erase_if(matrix.links, [&](const Link& link) { return touches(link, blamed); });
  }
}

}  // namespace

std::vector<LinkFault> find_faults(const std::vector<LinkMatrix>& matrices) {
  std::map<std::pair<Kind, std::vector<std::string>>, std::vector<LinkFault::Evidence>> evidence;
  const auto index = [&](const LinkMatrix& matrix) -> size_t { return &matrix - matrices.data(); };
  Hosts blamed;
  for (const LinkMatrix& matrix : matrices) {
    const std::map<std::string, Tally> tallies = tally(matrix);
    for (const std::string& host : slow_nodes(matrix)) {
      const Tally& own = tallies.at(host);
      blamed.insert(host);
      evidence[{Kind::slow_node, {host}}].push_back(
          {index(matrix), stats::median(own.slow_us), own.slow_us.size(), own.links});
    }
  }
  for (const LinkMatrix& matrix : matrices) {
    for (const Link& link : matrix.links) {
      if (!link.slow || touches(link, blamed)) continue;
      evidence[{Kind::slow_link, {link.host_a, link.host_b}}].push_back(
          {index(matrix), link.median_us});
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
