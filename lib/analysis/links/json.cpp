#include "analysis/json.hpp"

#include <array>

#include "analysis/links/formats.hpp"

namespace mpibench::analysis {
namespace {

Json link_json(const Link& link) {
  return {{"host_a", link.host_a},
          {"host_b", link.host_b},
          {"median_us", link.median_us},
          {"mb_per_s", or_null(link.mb_per_s)},
          {"slowdown", link.slowdown},
          {"slow", link.slow},
          {"measured_alone", link.measured_alone}};
}

Json matrix_json(const LinkMatrix& matrix) {
  return merged(json_of(matrix.series),
                {{"bytes", matrix.bytes},
                 {"measures", matrix.measures_latency() ? "latency" : "bandwidth"},
                 {"typical_us", matrix.typical_us},
                 {"typical_mb_per_s", or_null(matrix.typical_mb_per_s)},
                 {"factor", matrix.factor},
                 {"hosts", matrix.hosts},
                 {"links", json_list(matrix.links, link_json)}});
}

Json fault_json(const LinkFault& fault) {
  constexpr std::array kinds{"slow_node", "slow_link", "failed_link"};
  return {{"kind", kinds[static_cast<size_t>(fault.kind)]},
          {"hosts", fault.hosts},
          {"text", sentence(fault)}};
}

Json bisection_json(const Bisection& bisection) {
  return {{"benchmark", bisection.benchmark}, {"bytes", bisection.bytes},
          {"mb_per_s", bisection.mb_per_s},   {"host_a", bisection.host_a},
          {"host_b", bisection.host_b},       {"text", sentence(bisection)}};
}

Json network_json(const Network& network) {
  return merged(json_of(network.site),
                {{"launches", network.launches},
                 {"summary", headline(network)},
                 {"warnings", network.cautions},
                 {"faults", json_list(network.faults, fault_json)},
                 {"bisections", json_list(network.bisections, bisection_json)},
                 {"matrices", json_list(network.matrices, matrix_json)}});
}

}  // namespace

std::string links_json(const std::vector<Network>& networks) {
  return json_text({{"schema", 1}, {"networks", json_list(networks, network_json)}});
}

}  // namespace mpibench::analysis
