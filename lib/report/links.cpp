#include "report/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/json.hpp"
#include "report/words.hpp"
#include "stats/median.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

constexpr std::array fault_names{"slow node", "slow link", "failed link"};

std::string link_figure(const LinkMatrix& matrix, double time_us) {
  if (matrix.measures_latency() || !matrix.typical_mb_per_s) return format_time(time_us);
  return format_number(*matrix.typical_mb_per_s * matrix.typical_us / time_us) + " MB/s";
}

double measured_share(const LinkMatrix& matrix) {
  const size_t possible = std::max(matrix.possible_links(), matrix.links.size());
  return static_cast<double>(matrix.links.size()) / static_cast<double>(possible);
}

/// Null if the network has only bisections or failures.
const LinkMatrix* least_measured(const Network& network) {
  const auto least = std::ranges::min_element(network.matrices, {}, measured_share);
  return least == network.matrices.end() ? nullptr : &*least;
}

/// Rounded down, so that only all links read as 100%.
std::string measured_percent(const LinkMatrix& matrix) {
  return fmt::format("{:g}%", std::floor(1000 * measured_share(matrix) + 1e-6) / 10);
}

std::string coverage_sentence(const Network& network) {
  const LinkMatrix* matrix = least_measured(network);
  if (matrix == nullptr) return "";
  return fmt::format(
      "{} of the links between {} were measured ({} of {}){}", measured_percent(*matrix),
      plural(std::ssize(matrix->hosts), "node"), matrix->links.size(), matrix->possible_links(),
      measured_share(*matrix) < 1 ? ". A slow link among the others would not show" : "");
}

std::string headline(const Network& network) {
  std::vector<std::string> counts;
  for (size_t kind = 0; kind < fault_names.size(); ++kind) {
    const auto count =
        std::ranges::count(network.faults, static_cast<LinkFault::Kind>(kind), &LinkFault::kind);
    if (count > 0) counts.push_back(plural(count, fault_names[kind]));
  }
  if (!counts.empty()) return join(counts, ", ");
  if (!network.can_judge()) return "too few links to tell a slow one; that takes 3 nodes";
  if (network.has_fast_links()) return "undecided, since most nodes may be slow";
  const LinkMatrix& matrix = *least_measured(network);
  return "no slow node and no slow link" +
         (measured_share(matrix) < 1
              ? " in the " + measured_percent(matrix) + " of the links that were measured"
              : "");
}

SizeLabels size_labels_of(const Network& network) {
  SizeLabels labels;
  for (const LinkMatrix& matrix : network.matrices) labels.add(matrix.bytes);
  return labels;
}

std::string slowness(const Network& network, const LinkMatrix& matrix, double time_us,
                     double typical_us) {
  return fmt::format("{:.1f}× slower at {} ({} against {})", time_us / typical_us,
                     size_labels_of(network)(matrix.bytes), link_figure(matrix, time_us),
                     link_figure(matrix, typical_us));
}

std::string groups_sentence(const LinkMatrix& matrix, const Network& network) {
  std::vector<std::string> groups;
  for (const auto& hosts : matrix.groups) groups.push_back(format_values(hosts));
  return fmt::format(
      "{} of nodes, as behind different switches, which is no fault: between them, links are {}. "
      "The groups: {}",
      plural(std::ssize(groups), "group"),
      slowness(network, matrix, matrix.between_us, matrix.typical_us), format_values(groups, "; "));
}

std::vector<std::string> groupings(const Network& network) {
  std::vector<std::string> lines;
  for (const LinkMatrix& matrix : network.matrices) {
    if (!matrix.groups.empty()) lines.push_back(groups_sentence(matrix, network));
  }
  return lines;
}

std::string fast_links_sentence(const LinkMatrix& matrix, const Network& network) {
  std::vector<double> times, typical_times;
  std::set<size_t> places;
  for (const Link& link : matrix.links) {
    if (!link.fast) continue;
    times.push_back(link.median_us);
    typical_times.push_back(link.median_us / link.slowdown);
    places.insert({link.a, link.b});
  }
  std::vector<std::string> hosts;
  hosts.reserve(places.size());
  for (const size_t place : places) hosts.push_back(matrix.hosts[place]);
  const double time_us = stats::median(times), typical_us = stats::median(typical_times);
  return fmt::format(
      "{} {} {:.1f}× faster at {} than the other {} ({} against {}). Either the nodes {} are "
      "nearer to each other, or all other nodes are slow. Check which figure the network should "
      "reach",
      plural(std::ssize(times), "link"), times.size() == 1 ? "is" : "are", typical_us / time_us,
      size_labels_of(network)(matrix.bytes), matrix.links.size() - times.size(),
      link_figure(matrix, time_us), link_figure(matrix, typical_us), format_values(hosts));
}

std::vector<std::string> doubts(const Network& network) {
  std::vector<std::string> lines;
  for (const LinkMatrix& matrix : network.matrices) {
    if (matrix.has_fast_links()) lines.push_back(fast_links_sentence(matrix, network));
  }
  return lines;
}

std::string fault_sentence(const LinkFault& fault, const Network& network) {
  std::vector<std::string> phrases;
  for (const auto& [matrix, time_us, typical_us, slow, links] : fault.evidence) {
    phrases.push_back((links > 0 ? fmt::format("{} of its {} links are ", slow, links) : "") +
                      slowness(network, network.matrices[matrix], time_us, typical_us));
  }
  if (const results::Row* row = fault.failure) {
    phrases.push_back(fmt::format(
        "{} at {}{}{}{}", name_of(row->status), format_bytes(row->bytes),
        fault.failed_launches > 1 ? ", in " + plural(fault.failed_launches, "launch") : "",
        row->note.empty() ? "" : ": ", row->note));
  }
  return fmt::format("{} {}: {}", fault_names[static_cast<size_t>(fault.kind)],
                     join(fault.hosts, " - "), join(phrases, "; "));
}

std::string bisection_sentence(const Bisection& bisection) {
  return fmt::format("bisection at {}: the weakest pair, {} - {}, has {} MB/s",
                     format_bytes(bisection.bytes), bisection.host_a, bisection.host_b,
                     format_number(bisection.mb_per_s));
}

/// The typical and the worst link at each size.
Table link_table(const Network& network) {
  Table table({{"benchmark"},
               {"size", right},
               {"links", right},
               {"typical", right},
               {"limit for a slow link", right},
               {"worst", right},
               {"between"}});
  for (const LinkMatrix& matrix : network.matrices) {
    const Link& worst = *std::ranges::max_element(matrix.links, {}, &Link::median_us);
    const bool has_rival = std::ranges::any_of(
        network.matrices, [&](const LinkMatrix& other) { return other.method != matrix.method; });
    table.add_row({matrix.series.benchmark + (has_rival ? '/' + matrix.method : ""),
                   size_cell(matrix.bytes, size_labels_of(network)),
                   fmt::format("{} of {}", matrix.links.size(), matrix.possible_links()),
                   link_figure(matrix, matrix.typical_us),
                   matrix.can_judge() ? link_figure(matrix, matrix.typical_us * matrix.factor) : "",
                   link_figure(matrix, worst.median_us), worst.host_a + " - " + worst.host_b},
                  &matrix.series.benchmark);
  }
  return table;
}

Json link_json(const Link& link) {
  return {{"host_a", link.host_a},       {"host_b", link.host_b},
          {"median_us", link.median_us}, {"mb_per_s", or_null(link.mb_per_s)},
          {"slowdown", link.slowdown},   {"slow", link.slow},
          {"fast", link.fast},           {"measured_alone", link.measured_alone}};
}

std::string matrix_json(const LinkMatrix& matrix) {
  JsonWriter writer(
      merged(json_of(matrix.series),
             {{"method", matrix.method},
              {"bytes", matrix.bytes},
              {"measures", matrix.measures_latency() ? "latency" : "bandwidth"},
              {"typical_us", matrix.typical_us},
              {"typical_mb_per_s", or_null(matrix.typical_mb_per_s)},
              {"factor", matrix.factor},
              {"hosts", matrix.hosts},
              {"measured_share", measured_share(matrix)},
              {"groups", matrix.groups},
              {"between_groups_us", matrix.groups.empty() ? Json() : Json(matrix.between_us)}}));
  writer.list("links", matrix.links, link_json);
  return std::move(writer).finish();
}

Json fault_json(const LinkFault& fault, const Network& network) {
  constexpr std::array kinds{"slow_node", "slow_link", "failed_link"};
  return {{"kind", kinds[static_cast<size_t>(fault.kind)]},
          {"hosts", fault.hosts},
          {"text", fault_sentence(fault, network)}};
}

Json bisection_json(const Bisection& bisection) {
  return {{"benchmark", bisection.benchmark}, {"bytes", bisection.bytes},
          {"mb_per_s", bisection.mb_per_s},   {"host_a", bisection.host_a},
          {"host_b", bisection.host_b},       {"text", bisection_sentence(bisection)}};
}

std::string network_json(const Network& network) {
  JsonWriter writer(merged(
      json_of(network.site),
      {{"launches", network.launches},
       {"summary", headline(network)},
       {"warnings", network.cautions},
       {"coverage", coverage_sentence(network)},
       {"doubts", doubts(network)},
       {"groupings", groupings(network)},
       {"faults", json_list(network.faults,
                            [&](const LinkFault& fault) { return fault_json(fault, network); })},
       {"bisections", json_list(network.bisections, bisection_json)}}));
  writer.list("matrices", network.matrices, matrix_json);
  return std::move(writer).finish();
}

}  // namespace

Page page_of(const std::vector<Network>& networks) {
  Page page;
  for (const Network& network : networks) {
    page.heading(fmt::format("Links of {}: {}", network.site.label(), headline(network)));
    std::vector<std::string> findings;
    for (const LinkFault& fault : network.faults)
      findings.push_back(fault_sentence(fault, network));
    for (const std::string& line : doubts(network)) findings.push_back(line);
    for (const std::string& line : groupings(network)) findings.push_back(line);
    for (const Bisection& bisection : network.bisections)
      findings.push_back(bisection_sentence(bisection));
    if (!network.matrices.empty()) findings.push_back(coverage_sentence(network));
    if (!network.cautions.empty()) findings.push_back(caution_sentence(network.cautions));
    page.list(findings);
    page.table(link_table(network));
  }
  return page;
}

std::string as_json(const std::vector<Network>& networks) {
  JsonWriter writer(Json{{"schema", 1}});
  writer.list("networks", networks, network_json);
  return std::move(writer).finish();
}

}  // namespace mpibench::report
