#include "report/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/json.hpp"
#include "report/words.hpp"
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

std::string headline(const Network& network) {
  std::vector<std::string> counts;
  for (size_t kind = 0; kind < fault_names.size(); ++kind) {
    const auto count =
        std::ranges::count(network.faults, static_cast<LinkFault::Kind>(kind), &LinkFault::kind);
    if (count > 0) counts.push_back(plural(count, fault_names[kind]));
  }
  if (!counts.empty()) return join(counts, ", ");
  return network.can_judge() ? "no slow node and no slow link"
                             : "too few links to tell a slow one; that takes 3 nodes";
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

std::string sentence(const LinkFault& fault, const Network& network) {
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

std::string sentence(const Bisection& bisection) {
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
    const size_t possible = matrix.hosts.size() * (matrix.hosts.size() - 1) / 2;
    const bool has_rival = std::ranges::any_of(
        network.matrices, [&](const LinkMatrix& other) { return other.method != matrix.method; });
    table.add_row({matrix.series.benchmark + (has_rival ? '/' + matrix.method : ""),
                   size_cell(matrix.bytes, size_labels_of(network)),
                   fmt::format("{} of {}", matrix.links.size(), possible),
                   link_figure(matrix, matrix.typical_us),
                   matrix.can_judge() ? link_figure(matrix, matrix.typical_us * matrix.factor) : "",
                   link_figure(matrix, worst.median_us), worst.host_a + " - " + worst.host_b},
                  &matrix.series.benchmark);
  }
  return table;
}

Json link_json(const Link& link) {
  return {{"host_a", link.host_a},
          {"host_b", link.host_b},
          {"median_us", link.median_us},
          {"mb_per_s", or_null(link.mb_per_s)},
          {"slowdown", link.slowdown},
          {"slow", link.slow},
          {"measured_alone", link.measured_alone}};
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
              {"groups", matrix.groups},
              {"between_groups_us", matrix.groups.empty() ? Json() : Json(matrix.between_us)}}));
  writer.list("links", matrix.links, link_json);
  return std::move(writer).finish();
}

Json fault_json(const LinkFault& fault, const Network& network) {
  constexpr std::array kinds{"slow_node", "slow_link", "failed_link"};
  return {{"kind", kinds[static_cast<size_t>(fault.kind)]},
          {"hosts", fault.hosts},
          {"text", sentence(fault, network)}};
}

Json bisection_json(const Bisection& bisection) {
  return {{"benchmark", bisection.benchmark}, {"bytes", bisection.bytes},
          {"mb_per_s", bisection.mb_per_s},   {"host_a", bisection.host_a},
          {"host_b", bisection.host_b},       {"text", sentence(bisection)}};
}

std::string network_json(const Network& network) {
  JsonWriter writer(merged(
      json_of(network.site),
      {{"launches", network.launches},
       {"summary", headline(network)},
       {"warnings", network.cautions},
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
    for (const LinkFault& fault : network.faults) findings.push_back(sentence(fault, network));
    for (const std::string& line : groupings(network)) findings.push_back(line);
    for (const Bisection& bisection : network.bisections) findings.push_back(sentence(bisection));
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
