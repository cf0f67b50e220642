#include "measure/validation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mpibench::measure {
namespace {

/// Every step of a sequence, unless they are large: then a few, and others the next time.
int steps_to_check(const Profile& profile) {
  const int64_t affordable = (int64_t{2} << 20) / std::max<int64_t>(profile.bytes, 1);
  return static_cast<int>(std::min<int64_t>(profile.sequence, std::max<int64_t>(affordable, 3)));
}

}  // namespace

Fault validate(detail::Method& method, Workload& workload, Mapping& memory,
               const mpi::Harness& team, Pass& pass) {
  Payload& payload = method.payload();
  const auto ready_next_step = [&] {
    workload.step = static_cast<int>(++pass % workload.profile.sequence);
    payload.write(pass);
    payload.clear(pass);
  };
  const int steps = steps_to_check(workload.profile);
  const int in_a_row = workload.profile.checked_in_a_row ? steps : 1;
  for (int done = 0; done < steps; done += in_a_row) {
    Fault fault;
    memory.on_host([&] {
      memory.set_guards();
      ready_next_step();
    });
    team.barrier();  // one-sided calls must not overtake the clearing
    method.begin();
    for (int i = 1; i < in_a_row; ++i) {
      method.run_once();
      memory.on_host([&] {
        if (!fault) fault = payload.check(pass);
        ready_next_step();
      });
    }
    method.run_once();
    method.end();
    team.barrier();
    memory.on_host([&] {
      if (!fault) fault = payload.check(pass);
      if (!fault) fault = memory.check_guards();
    });
    if (fault) fault = fmt::format("wrong data on rank {}: {}", team.rank(), *fault);
    if ((fault = team.first(fault))) return fault;
  }
  return std::nullopt;
}

}  // namespace mpibench::measure
