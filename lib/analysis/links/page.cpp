#include <fmt/format.h>

#include <algorithm>

#include "analysis/cautions.hpp"
#include "analysis/links/formats.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

/// The typical and the worst link at each size.
Table link_table(const Network& network) {
  constexpr auto right = Table::Align::right;
  Table table({{"benchmark"},
               {"size", right},
               {"links", right},
               {"typical", right},
               {"slow beyond", right},
               {"worst", right},
               {"between"}});
  for (const LinkMatrix& matrix : network.matrices) {
    const Link& worst = *std::ranges::max_element(matrix.links, {}, &Link::median_us);
    const size_t possible = matrix.hosts.size() * (matrix.hosts.size() - 1) / 2;
    table.add_row({matrix.series.benchmark, format_bytes(matrix.bytes),
                   fmt::format("{} of {}", matrix.links.size(), possible),
                   link_figure(matrix, matrix.typical_us),
                   matrix.can_judge() ? link_figure(matrix, matrix.typical_us * matrix.factor) : "",
                   link_figure(matrix, worst.median_us), worst.host_a + " - " + worst.host_b});
  }
  return table;
}

}  // namespace

std::string links_page(const std::vector<Network>& networks, Page::Style style) {
  Page page(style);
  for (const Network& network : networks) {
    page.heading(fmt::format("Links of {}: {}", network.site.label(), headline(network)));
    std::vector<std::string> findings;
    for (const LinkFault& fault : network.faults) findings.push_back(sentence(fault));
    for (const Bisection& bisection : network.bisections) findings.push_back(sentence(bisection));
    if (!network.cautions.empty()) findings.push_back(caution_sentence(network.cautions));
    page.list(findings);
    page.table(link_table(network));
  }
  return page.text();
}

}  // namespace mpibench::analysis
