#include <fmt/format.h>

#include "analysis/links/formats.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

std::string links_markdown(const std::vector<Network>& networks) {
  std::vector<std::string> blocks;
  for (const Network& network : networks) {
    blocks.push_back(fmt::format("## Links of {}: {}\n", markdown_text(network.site.label()),
                                 headline(network)));
    std::string list;
    for (const LinkFault& fault : network.faults) list += markdown_item(sentence(fault));
    for (const Bisection& pair : network.bisections) list += markdown_item(sentence(pair));
    if (!list.empty()) blocks.push_back(list);
    if (!network.matrices.empty()) blocks.push_back(link_table(network).markdown());
  }
  return join(blocks, "\n");
}

}  // namespace mpibench::analysis
