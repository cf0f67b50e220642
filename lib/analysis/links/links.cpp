#include "analysis/links/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "analysis/cautions.hpp"
#include "analysis/curve.hpp"
#include "analysis/links/faults.hpp"
#include "analysis/links/formats.hpp"
#include "stats/median.hpp"
#include "stats/outliers.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Ends = std::pair<std::string, std::string>;

// Latency differs more between healthy links than bandwidth does: it grows with every switch.
constexpr stats::FenceRule latency_rule{
    .min_factor = 2, .max_factor = 10, .prior_spread = 0.6, .gulf = 20};
constexpr stats::FenceRule bandwidth_rule{
    .min_factor = 1.5, .max_factor = 4, .prior_spread = 0.3, .gulf = 6};

bool is_bisection(const Row& row) {
  return results::parse_pairs(row.params)["test"] == "bisection";
}
bool has_time(const Row& row) { return row.ok() && row.median_us > 0.0; }

/// Pads numbers, so that n2 sorts before n10.
std::string natural_key(const std::string& name) {
  std::string key;
  for (size_t at = 0; at < name.size();) {
    const size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    key += end == at ? name.substr(at, 1) : fmt::format("{:0>20}", name.substr(at, end - at));
    at = std::max(end, at + 1);
  }
  return key;
}

Ends ends_of(const Row& row) {
  if (natural_key(row.host_b) < natural_key(row.host_a)) return {row.host_b, row.host_a};
  return {row.host_a, row.host_b};
}

SeriesKey series_without_pair(const Row& row) {
  results::Pairs params = results::parse_pairs(row.params);
  params.erase("pair");
  return {row.benchmark, row.experiment, results::format_pairs(params), row.ranks};
}

Link link_of(const Ends& ends, const RowRefs& rows) {
  Link link;
  std::tie(link.host_a, link.host_b) = ends;
  std::vector<double> times;
  std::vector<double> rates;
  for (const Row* row : rows) {
    times.push_back(time_of(*row).value);
    if (row->mb_per_s) rates.push_back(*row->mb_per_s);
    link.measured_alone |= row->note == note_measured_alone;
  }
  link.median_us = stats::median(times);
  if (!rates.empty()) link.mb_per_s = stats::median(rates);
  return link;
}

std::vector<double> times_of(const LinkMatrix& matrix) {
  std::vector<double> times(matrix.links.size());
  std::ranges::transform(matrix.links, times.begin(), &Link::median_us);
  return times;
}

stats::FenceRule rule_for(const LinkMatrix& matrix) {
  return matrix.measures_latency() ? latency_rule : bandwidth_rule;
}

void judge(LinkMatrix& matrix, std::optional<double> factor) {
  const stats::FenceRule rule = factor ? stats::FenceRule{*factor, *factor, 0} : rule_for(matrix);
  const stats::Fence fence = stats::upper_fence(times_of(matrix), rule);
  matrix.typical_us = fence.typical;
  matrix.factor = fence.factor;
  for (Link& link : matrix.links) {
    link.slowdown = link.median_us / fence.typical;
    link.slow = matrix.can_judge() && link.slowdown > fence.factor;
    if (link.mb_per_s) matrix.typical_mb_per_s = *link.mb_per_s * link.slowdown;
  }
}

LinkMatrix matrix_of(const RowRefs& rows, std::optional<double> factor) {
  LinkMatrix matrix;
  matrix.series = series_without_pair(*rows.front());
  matrix.bytes = rows.front()->bytes;
  std::map<Ends, RowRefs> by_ends;
  for (const Row* row : rows) by_ends[ends_of(*row)].push_back(row);
  std::set<Ends> hosts;
  for (const auto& [ends, repeats] : by_ends) {
    matrix.links.push_back(link_of(ends, repeats));
    hosts.emplace(natural_key(ends.first), ends.first);
    hosts.emplace(natural_key(ends.second), ends.second);
  }
  for (const auto& [key, host] : hosts) matrix.hosts.push_back(host);
  judge(matrix, factor);
  return matrix;
}

Bisection bisection_of(const RowRefs& rows) {
  const Row& weakest = **std::ranges::min_element(rows, {}, &Row::mb_per_s);
  return {weakest.benchmark, weakest.bytes, weakest.mb_per_s.value_or(0), weakest.host_a,
          weakest.host_b};
}

LinkFault failure_of(const Row& row) {
  return {LinkFault::Kind::failed_link,
          {row.host_a, row.host_b},
          {fmt::format("{} at {}{}{}", name_of(row.status), format_bytes(row.bytes),
                       row.note.empty() ? "" : ": ", row.note)}};
}

Network network_of(const RowRefs& rows, std::optional<double> factor) {
  Network network;
  network.site = site_of(*rows.front());
  std::map<std::pair<SeriesKey, std::int64_t>, RowRefs> groups;
  std::set<std::string> launches;
  for (const Row* row : rows) {
    launches.insert(row->run_id);
    network.cautions.merge(cautions_of(*row));
    if (has_time(*row)) groups[{series_without_pair(*row), row->bytes}].push_back(row);
  }
  network.launches = std::ssize(launches);
  for (const auto& [key, group] : groups) {
    if (is_bisection(*group.front())) {
      network.bisections.push_back(bisection_of(group));
    } else {
      network.matrices.push_back(matrix_of(group, factor));
    }
  }
  network.faults = find_faults(network.matrices);
  for (const Row* row : rows) {
    if (!row->ok()) network.faults.push_back(failure_of(*row));
  }
  return network;
}

}  // namespace

bool Network::can_judge() const { return std::ranges::any_of(matrices, &LinkMatrix::can_judge); }

std::vector<Network> analyse_links(std::span<const Row> rows, std::optional<double> factor) {
  std::map<Site, RowRefs> by_site;
  for (const Row& row : rows) {
    if (row.experiment == "links" && row.status != results::Status::skipped) {
      by_site[site_of(row)].push_back(&row);
    }
  }
  std::vector<Network> networks;
  networks.reserve(by_site.size());
  for (const auto& [site, own] : by_site) networks.push_back(network_of(own, factor));
  return networks;
}

std::vector<std::size_t> suspect_links(std::span<const Row> rows) {
  RowRefs pairs;
  for (const Row& row : rows) {
    if (has_time(row) && !is_bisection(row)) pairs.push_back(&row);
  }
  if (pairs.empty()) return {};
  const LinkMatrix matrix = matrix_of(pairs, std::nullopt);
  if (!matrix.can_judge()) return {};
  // Links near the limit are included, since the limit moves once the suspects are replaced.
  const double near_limit_us = matrix.typical_us * std::pow(matrix.factor, 0.75);
  // So are those far behind the fastest: a slow pair may hold up the others of its round.
  const double fast_us = stats::quantile(times_of(matrix), 0.01);
  const double limit_us = std::min(near_limit_us, fast_us * rule_for(matrix).max_factor / 2);
  std::vector<std::size_t> suspects;
  for (const Row* row : pairs) {
    if (row->median_us > limit_us && row->note != note_measured_alone) {
      suspects.push_back(static_cast<std::size_t>(row - rows.data()));
    }
  }
  return suspects;
}

std::string links_summary(std::span<const Row> rows) {
  return links_page(analyse_links(rows), Page::Style::terminal);
}

}  // namespace mpibench::analysis
