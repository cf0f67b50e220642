#include <fmt/format.h>

#include "analysis/links/formats.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

std::string links_terminal(const std::vector<Network>& networks) {
  std::vector<std::string> sections;
  for (const Network& network : networks) {
    const std::string where = networks.size() > 1 ? " of " + network.site.label() : "";
    std::string text = paragraph(fmt::format("Links{}: {}", where, headline(network)));
    for (const LinkFault& fault : network.faults) text += paragraph(sentence(fault), 2);
    if (!network.matrices.empty()) text += link_table(network).terminal(2);
    for (const Bisection& bisection : network.bisections) text += paragraph(sentence(bisection), 2);
    sections.push_back(text);
  }
  return join(sections, "\n");
}

}  // namespace mpibench::analysis
