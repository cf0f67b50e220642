#include "program/timing/program_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "program/timing/timekeeper.hpp"
#include "race/meeting.hpp"
#include "support/text.hpp"
#include "system/mpi/launcher.hpp"

namespace mpibench::timing {
namespace {

using preload::RankTime;
using results::Row;

/// A sleep, a disk or a GPU goes on through the other sides' turns. That can be allowed for only
/// roughly, so it has to be a small part of the time.
constexpr double most_asleep_share = 0.1;

std::optional<std::string> trouble_with_turns(const std::vector<RankTime>& times) {
  constexpr std::array causes{"",
                              "handles or blocks the signal SIGCONT",
                              "could not make timers",
                              "got no core for many of them",
                              "has a clock that can't be matched with rank 0's within 1 ms",
                              "uses a GPU, which takes no turns"};
  const double slowest = std::ranges::max(times, {}, &RankTime::seconds).seconds;
  for (size_t rank = 0; rank < times.size(); ++rank) {
    const RankTime& own = times[rank];
    if (own.trouble != preload::TurnTrouble::none)
      return fmt::format("rank {} {}", rank, causes[static_cast<size_t>(own.trouble)]);
    if (own.asleep_seconds > most_asleep_share * slowest) {
      return fmt::format(
          "rank {} spent {:.0f}% of them waiting for something that takes no turns, such as a "
          "sleep, a disk, a GPU or another process",
          rank, 100 * own.asleep_seconds / slowest);
    }
  }
  return std::nullopt;
}

/// "0-3,8".
std::string cpu_list(const cpu_set_t& cpus) {
  std::vector<std::string> spans;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    int end = first;
    while (end < CPU_SETSIZE && CPU_ISSET(end, &cpus)) ++end;
    if (end == first + 1) spans.push_back(std::to_string(first));
    if (end > first + 1) spans.push_back(fmt::format("{}-{}", first, end - 1));
    first = end;
  }
  return join(spans, ",");
}

}  // namespace

Row blank_row(Row launch, const std::string& benchmark) {
  launch.benchmark = benchmark;
  launch.scenario = launch.experiment = launch.method = launch.baseline = program_name;
  launch.timed = "the run from MPI_Init to MPI_Finalize";
  launch.ranks = launch.world_ranks = mpi::size_from_launcher().value_or(1);
  launch.status = results::Status::failed;
  return launch;
}

void fill_times(Row& row, const std::vector<RankTime>& times, size_t sides) {
  std::set<std::string> hosts;
  double slowest = 0, sum = 0, asleep = 0;
  for (const RankTime& own : times) {
    hosts.insert(own.host.data());
    slowest = std::max(slowest, own.seconds);
    asleep = std::max(asleep, own.asleep_seconds);
    sum += own.seconds;
  }
  row.nodes = std::ssize(hosts);
  if (const int launched = mpi::size_from_launcher().value_or(1); row.ranks == 1 && launched > 1) {
    row.note = fmt::format(
        "the launcher started {} MPI jobs of one rank each; use the launcher that belongs to {}",
        launched, row.mpi_library);
    return;
  }
  if (const auto trouble = trouble_with_turns(times)) {
    row.note = std::string(race::turns_not_kept) + *trouble;
    return;
  }
  // Alone, the program would also have waited for as long as it slept through the others' turns.
  const double unseen = sides > 1 ? asleep * static_cast<double>(sides - 1) : 0;
  row.status = results::Status::ok;
  row.note.clear();
  row.median_us = std::max(1e6 * (slowest + unseen), 1e-3);
  row.rank_mean_us = 1e6 * (sum / static_cast<double>(times.size()) + unseen);
  row.rounds = row.iterations = 1;
}

Row as_failed(Row row, const std::string& cause) {
  row.status = results::Status::failed;
  row.note = cause;
  row.median_us = row.rank_mean_us = std::nullopt;
  row.rounds = row.iterations = std::nullopt;
  return row;
}

std::vector<run::RankPlace> places_of(const std::vector<RankTime>& times) {
  std::vector<run::RankPlace> places;
  places.reserve(times.size());
  for (const RankTime& own : times) places.push_back({own.host.data(), cpu_list(own.cpus)});
  return places;
}

}  // namespace mpibench::timing
