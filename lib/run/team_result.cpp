#include "run/team_result.hpp"

#include <nlohmann/json.hpp>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) {
    to = value ? json(*value) : json();
  }
  static void from_json(const json& from, std::optional<T>& value) {
    if (!from.is_null()) value = from.get<T>();
  }
};

namespace mpibench::system {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeReadings, line_ns, cpu_ns, copy_us)
}

namespace mpibench::measure {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, status, note, sent_bytes, setup_us, iterations,
                                   samples_us, turns_us, p99_us, figures, rank_mean_us,
                                   started_late, host_a, host_b)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, outcomes, probes, disturbed)
}  // namespace mpibench::measure

namespace mpibench::run {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TeamResult, team, nodes, payload_bytes, streams, crowded, device,
                                   shares_device, lacks_cuda_ipc, measurement)

std::vector<TeamResult> gather(const std::optional<TeamResult>& own, const mpi::Harness& world) {
  std::string packed;
  if (own) nlohmann::json::to_msgpack(*own, packed);
  std::vector<TeamResult> results;
  for (const std::string& each : world.gather(packed)) {
    if (!each.empty()) results.push_back(nlohmann::json::from_msgpack(each).get<TeamResult>());
  }
  return results;
}

}  // namespace mpibench::run
