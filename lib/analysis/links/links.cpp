#include "analysis/links/links.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "analysis/contest.hpp"
#include "analysis/links/faults.hpp"
#include "analysis/links/standards.hpp"
#include "results/warnings.hpp"
#include "stats/median.hpp"
#include "stats/outliers.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Ends = std::pair<std::string, std::string>;

bool has_time(const Row& row) { return row.ok() && row.median_us > 0.0; }

Ends ends_of(const Row& row) {
  if (natural_key(row.host_b) < natural_key(row.host_a)) return {row.host_b, row.host_a};
  return {row.host_a, row.host_b};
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

LinkMatrix matrix_of(const RowRefs& rows, std::optional<double> factor) {
  LinkMatrix matrix;
  matrix.bytes = rows.front()->bytes;
  matrix.method = rows.front()->method;
  std::map<Ends, RowRefs> by_ends;
  for (const Row* row : rows) by_ends[ends_of(*row)].push_back(row);
  std::set<Ends> hosts;
  for (const auto& [ends, repeats] : by_ends) {
    matrix.links.push_back(link_of(ends, repeats));
    hosts.emplace(natural_key(ends.first), ends.first);
    hosts.emplace(natural_key(ends.second), ends.second);
  }
  std::map<std::string, size_t> places;
  for (const auto& [key, host] : hosts) {
    places[host] = matrix.hosts.size();
    matrix.hosts.push_back(host);
  }
  for (Link& link : matrix.links)
    std::tie(link.a, link.b) = std::pair(places[link.host_a], places[link.host_b]);
  judge_links(matrix, factor);
  return matrix;
}

Bisection bisection_of(const RowRefs& rows) {
  const Row& weakest = **std::ranges::min_element(rows, {}, &Row::mb_per_s);
  return {weakest.benchmark, weakest.bytes, weakest.mb_per_s.value_or(0), weakest.host_a,
          weakest.host_b};
}

Network network_of(results::Site site, std::optional<double> factor) {
  Network network{site.key};
  std::erase_if(site.series,
                [](const results::Series& series) { return !series.declared->measures_links; });
  std::ranges::stable_sort(site.series, {}, &results::Series::key);
  std::set<std::uint32_t> launches;
  std::map<Ends, std::vector<const Result*>> failures;
  for (const results::Series& series : site.series) {
    std::map<std::pair<std::int64_t, std::string>, RowRefs> by_point;
    for (const Result* result : series.results()) {
      const Row& row = *result->row;
      if (row.status == results::Status::skipped) continue;
      launches.insert(result->launch);
      network.cautions.merge(cautions_of(row));
      if (row.ok()) by_point[{row.bytes, row.method}].push_back(&row);
      if (!row.ok()) failures[ends_of(row)].push_back(result);
    }
    for (const auto& [point, rows] : by_point) {
      if (series.declared->is_bisection(series.key.params)) {
        network.bisections.push_back(bisection_of(rows));
      } else {
        network.matrices.emplace_back(matrix_of(rows, factor)).series = series.key;
      }
    }
  }
  network.launches = std::ssize(launches);
  network.faults = find_faults(network.matrices);
  for (const auto& [ends, results] : failures) {
    std::set<std::uint32_t> failed_in;
    for (const Result* result : results) failed_in.insert(result->launch);
    network.faults.push_back({LinkFault::Kind::failed_link,
                              {ends.first, ends.second},
                              {},
                              results.front()->row,
                              failed_in.size()});
  }
  return network;
}

}  // namespace

bool LinkMatrix::has_fast_links() const { return std::ranges::any_of(links, &Link::fast); }

bool Network::has_fast_links() const {
  return std::ranges::any_of(matrices, &LinkMatrix::has_fast_links);
}

bool Network::can_judge() const { return std::ranges::any_of(matrices, &LinkMatrix::can_judge); }

std::vector<Network> analyse_links(const Dataset& dataset, std::optional<double> factor) {
  std::vector<Network> networks;
  for (results::Site& site : dataset.sites())
    networks.push_back(network_of(std::move(site), factor));
  std::erase_if(networks, [](const Network& network) { return network.launches == 0; });
  return networks;
}

std::vector<std::size_t> suspect_links(std::span<const Row> rows) {
  RowRefs pairs;
  for (const Row& row : rows) {
    if (has_time(row) && row.method == rows.front().method) pairs.push_back(&row);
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

}  // namespace mpibench::analysis
