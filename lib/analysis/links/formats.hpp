#pragma once

#include <string>
#include <vector>

#include "analysis/links/links.hpp"
#include "support/page.hpp"

namespace mpibench::analysis {

std::string links_page(const std::vector<Network>& networks, Page::Style style);
std::string links_json(const std::vector<Network>& networks);

// The wording that the formats share.

/// A link's time as a latency or as a bandwidth, whichever the size measures.
std::string link_figure(const LinkMatrix& matrix, double time_us);
/// "1 slow node", or that there is none.
std::string headline(const Network& network);
std::string sentence(const LinkFault& fault);
std::string sentence(const Bisection& bisection);

}  // namespace mpibench::analysis
