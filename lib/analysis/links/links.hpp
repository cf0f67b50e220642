#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"
#include "results/row.hpp"

namespace mpibench::analysis {

/// The `note` of a row whose pair looked slow, and was measured again with no other pair running.
constexpr std::string_view note_measured_alone = "measured again alone";

/// One pair of hosts. Over several launches its figures are medians.
struct Link {
  std::string host_a, host_b;
  /// Their places in the matrix.
  size_t a = 0, b = 0;
  double median_us = 0;
  std::optional<double> mb_per_s;
  /// Its time over the typical one of its kind: within a group of hosts, or between groups.
  double slowdown = 1;
  bool slow = false;
  /// Far faster than the typical link, as it would be if its ends were among the few sound nodes.
  bool fast = false;
  bool measured_alone = false;
};

/// The links of one series, with one method at one size.
struct LinkMatrix {
  SeriesKey series;
  std::string method;
  std::int64_t bytes = 0;
  /// In natural order: n2 before n10.
  std::vector<std::string> hosts;
  std::vector<Link> links;
  double typical_us = 0;
  std::optional<double> typical_mb_per_s;
  /// A link is slow above this many times the typical time.
  double factor = 0;
  /// Hosts that are nearer to each other than to the rest, as behind one switch. Often empty.
  std::vector<std::vector<std::string>> groups;
  /// The typical time between groups.
  double between_us = 0;

  /// Small messages measure latency, and large ones bandwidth.
  bool measures_latency() const { return bytes < 16384; }
  /// With fewer links, there is no telling what is normal.
  bool can_judge() const { return links.size() >= 3; }
  bool has_fast_links() const;
  /// How many pairs its hosts make, measured or not.
  size_t possible_links() const { return hosts.size() * (hosts.size() - 1) / 2; }
};

struct LinkFault {
  enum class Kind { slow_node, slow_link, failed_link };

  Kind kind = Kind::slow_node;
  /// The node, or the two ends.
  std::vector<std::string> hosts;
  /// One size at which the fault shows. For a node, `slow` of its `links` take about `time_us`.
  struct Evidence {
    size_t matrix = 0;
    double time_us = 0, typical_us = 0;
    size_t slow = 0, links = 0;
  };
  std::vector<Evidence> evidence;
  /// For a failed link.
  const results::Row* failure = nullptr;
  size_t failed_launches = 0;
};

struct Bisection {
  std::string benchmark;
  std::int64_t bytes = 0;
  /// The weakest pair of the weakest launch.
  double mb_per_s = 0;
  std::string host_a, host_b;
};

/// What the `links` rows of one site say.
struct Network {
  SiteKey site;
  std::int64_t launches = 0;
  std::vector<LinkMatrix> matrices;
  std::vector<Bisection> bisections;
  std::vector<LinkFault> faults;
  std::set<std::string> cautions;

  bool can_judge() const;
  /// Whether its typical link may itself be slow.
  bool has_fast_links() const;
};

/// `factor` replaces the limit that otherwise follows from the spread of the healthy links.
std::vector<Network> analyse_links(const Dataset& dataset,
                                   std::optional<double> factor = std::nullopt);

/// The indices of the rows, of one series and size, that are worth measuring again alone.
std::vector<std::size_t> suspect_links(std::span<const results::Row> rows);

}  // namespace mpibench::analysis
