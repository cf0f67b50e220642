#include "race/set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "race/kinds_of_set.hpp"
#include "support/random.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::race {

std::uint64_t SetPlan::seed_of_pair() const { return mix(seed + (number + 1) / 2); }

std::vector<size_t> SetPlan::starting_order(size_t sides) const {
  std::vector<size_t> order(sides);
  std::iota(order.begin(), order.end(), 0);
  Random(seed_of_pair() + 1).shuffle(order);
  if (is_mirrored()) std::ranges::reverse(order);
  return order;
}

Request SetPlan::request_for(size_t sides) const {
  return {.sides = sides, .launch = planned > 0 ? fmt::format("{}/{}", number, planned) : ""};
}

void Failure::report(const fs::path& folder) const {
  if (attempt) return attempt->report(cause, kind != Kind::turns_not_kept);
  tell(fmt::format("mpibench: error: {}\nThe launches that finished are in {}", cause,
                   folder.string()));
}

std::string StartingPatience::complaint() const {
  const std::string slurm_hint = std::getenv("SLURM_JOB_ID") != nullptr
                                     ? ", for which Slurm needs `srun --overlap`"
                                     : ". Under Slurm, get the nodes with `salloc` first, and "
                                       "start each side with `srun --overlap`";
  return "did not report that it had started within " + format_duration(seconds_) +
         (is_first_ ? "" : ". The jobs have to be alive together" + slurm_hint) + use_ab;
}

void StartingPatience::note_start(Clock::duration taken) {
  if (std::exchange(is_first_, false))
    seconds_ = std::min(seconds_, 60 + 10 * std::chrono::duration<double>(taken).count());
}

void fail_for(const Processes::Busy& busy, const Attempt& attempt) {
  throw Failure{Failure::Kind::turns_not_kept,
                fmt::format("{}does not sleep: its process {} works in the other sides' turns, and "
                            "would slow them down too{}",
                            busy.child ? "" : "a side ", printable(busy.name), use_ab),
                busy.child ? std::optional(attempt) : std::nullopt};
}

void stop_if_due(const Processes::Event& event, const SetPlan& plan) {
  if (event.kind == Processes::Event::Kind::interrupted)
    throw Failure{Failure::Kind::interrupted,
                  fmt::format("stopped by signal {}", event.end.signal)};
  if (Clock::now() >= plan.deadline) throw Failure{Failure::Kind::out_of_time, "time ran out"};
}

std::optional<Failure> run_set(const std::vector<Side>& sides, const SetPlan& plan) {
  return sides.front().runs_program() ? run_program_set(sides, plan)
                                      : run_benchmark_set(sides, plan);
}

}  // namespace mpibench::race
