#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/links/formats.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

constexpr std::array fault_names{"slow node", "slow link", "failed link"};

}  // namespace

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

std::string sentence(const LinkFault& fault) {
  return fmt::format("{} {}: {}", fault_names[static_cast<size_t>(fault.kind)],
                     join(fault.hosts, " - "), join(fault.evidence, "; "));
}

std::string sentence(const Bisection& bisection) {
  return fmt::format("bisection at {}: the weakest pair, {} - {}, has {} MB/s",
                     format_bytes(bisection.bytes), bisection.host_a, bisection.host_b,
                     format_number(bisection.mb_per_s));
}

}  // namespace mpibench::analysis
