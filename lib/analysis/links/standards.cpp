#include "analysis/links/standards.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "stats/median.hpp"

namespace mpibench::analysis {
namespace {

using Links = std::vector<Link*>;

std::vector<double> link_times(const Links& links) {
  std::vector<double> times(links.size());
  std::ranges::transform(links, times.begin(), &Link::median_us);
  return times;
}

bool is_within(const Link& link, const stats::Fence& fence) {
  return link.median_us <= fence.typical * fence.factor;
}

/// The hosts that the links within a fence connect.
class Islands {
 public:
  Islands(const LinkMatrix& matrix, const stats::Fence& fence) : parents_(matrix.hosts.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Link& link : matrix.links) {
      if (is_within(link, fence)) parents_[root(link.a)] = root(link.b);
    }
    std::map<size_t, std::vector<size_t>> by_root;
    for (size_t host = 0; host < parents_.size(); ++host) by_root[root(host)].push_back(host);
    for (auto& [first, hosts] : by_root) {
      if (hosts.size() < 2) continue;
      grouped.insert(hosts.begin(), hosts.end());
      groups.push_back(std::move(hosts));
    }
    std::ranges::sort(groups);
  }

  bool joins(const Link& link) { return root(link.a) == root(link.b); }

  /// Those of two hosts or more, and their hosts.
  std::vector<std::vector<size_t>> groups;
  std::set<size_t> grouped;

 private:
  size_t root(size_t host) {
    while (parents_[host] != host) host = parents_[host] = parents_[parents_[host]];
    return host;
  }

  std::vector<size_t> parents_;
};

/// Whether the links beyond the fence are the way between groups, as over a further switch: they
/// reach most hosts, and are not so slow that only a fault explains it.
bool are_groups(Islands& islands, const Links& links, const stats::Fence& fence, double gulf) {
  if (islands.groups.size() < 2) return false;
  Links between;
  std::set<size_t> reached;
  size_t beyond = 0;
  for (Link* link : links) {
    if (is_within(*link, fence)) continue;
    ++beyond;
    if (islands.joins(*link) || !islands.grouped.contains(link->a) ||
        !islands.grouped.contains(link->b))
      continue;
    between.push_back(link);
    reached.insert({link->a, link->b});
  }
  return !between.empty() && 3 * between.size() >= beyond &&
         4 * reached.size() >= 3 * islands.grouped.size() &&
         stats::median(link_times(between)) < gulf * fence.typical;
}

void hold_to(const Links& links, const stats::Fence& fence, bool can_judge) {
  for (Link* link : links) {
    link->slowdown = link->median_us / fence.typical;
    link->slow = can_judge && !is_within(*link, fence);
  }
}

/// Marks the links that are far faster than the typical one, if slow nodes could explain that: all
/// links among the sound nodes would then be fast.
void mark_fast(Links links, const stats::FenceRule& rule) {
  std::erase_if(links, [](const Link* link) { return link->slow; });
  if (links.size() < 3) return;
  std::vector<double> speeds = link_times(links);
  for (double& speed : speeds) speed = 1 / speed;
  const stats::Fence fence = stats::upper_fence(std::move(speeds), rule);
  const auto is_fast = [&](const Link* link) {
    return 1 / link->median_us > fence.typical * fence.factor;
  };
  std::set<size_t> sound;
  for (const Link* link : links) {
    if (is_fast(link)) sound.insert({link->a, link->b});
  }
  std::erase_if(links, [&](const Link* link) {
    return !sound.contains(link->a) || !sound.contains(link->b);
  });
  // Most will do, since such a link may have a fault of its own.
  if (4 * std::ranges::count_if(links, is_fast) < 3 * std::ssize(links)) return;
  for (Link* link : links) link->fast = is_fast(link);
}

}  // namespace

stats::FenceRule rule_for(const LinkMatrix& matrix) {
  // Latency differs more between healthy links than bandwidth does: it grows with every switch.
  if (matrix.measures_latency())
    return {.min_factor = 2, .max_factor = 10, .prior_spread = 0.6, .gulf = 20};
  return {.min_factor = 1.5, .max_factor = 4, .prior_spread = 0.3, .gulf = 6};
}

void judge_links(LinkMatrix& matrix, std::optional<double> factor) {
  const stats::FenceRule rule = factor ? stats::FenceRule{*factor, *factor, 0} : rule_for(matrix);
  Links rest;
  for (Link& link : matrix.links) rest.push_back(&link);
  // A tier at a time: within groups, between them, between groups of groups.
  for (int tier = 0; !rest.empty(); ++tier) {
    stats::Fence fence = stats::lowest_fence(link_times(rest), rule);
    Islands islands(matrix, fence);
    Links further;
    if (!factor && are_groups(islands, rest, fence, rule.gulf)) {
      const auto between = std::partition(rest.begin(), rest.end(),
                                          [&](const Link* link) { return islands.joins(*link); });
      further.assign(between, rest.end());
      rest.erase(between, rest.end());
    } else if (islands.groups.size() != 1 ||
               islands.grouped.size() < std::max<size_t>(matrix.hosts.size() / 8, 3)) {
      // A few fast links may be luck. A core of fast hosts sets the standard, however many are
      // slow.
      fence = stats::upper_fence(link_times(rest), rule);
    }
    hold_to(rest, fence, matrix.can_judge());
    mark_fast(rest, rule);
    if (tier == 1) matrix.between_us = fence.typical;
    if (tier == 0) {
      matrix.typical_us = fence.typical;
      matrix.factor = fence.factor;
      for (size_t i = 0; !further.empty() && i < islands.groups.size(); ++i) {
        auto& names = matrix.groups.emplace_back();
        for (const size_t host : islands.groups[i]) names.push_back(matrix.hosts[host]);
      }
    }

    rest = std::move(further);
  }
  for (const Link& link : matrix.links) {
    if (link.mb_per_s)
      matrix.typical_mb_per_s = *link.mb_per_s * link.median_us / matrix.typical_us;
  }
}

}  // namespace mpibench::analysis
