#pragma once

#include <array>
#include <string_view>
#include <variant>

#include "results/row.hpp"

namespace mpibench::results {

struct Column {
  std::string_view name;
  std::variant<std::string Row::*, std::int64_t Row::*, std::optional<std::int64_t> Row::*,
               Row::Number Row::*, bool Row::*, std::optional<bool> Row::*, Status Row::*,
               Verdict Row::*, Params Row::*>
      member;
};

/// The CSV's columns, in order. The writer and the reader both go by this table.
inline constexpr auto columns = std::to_array<Column>({
    {"schema", &Row::schema},
    {"run_id", &Row::run_id},
    {"timestamp", &Row::timestamp},
    {"version", &Row::version},
    {"seed", &Row::seed},
    {"tags", &Row::tags},
    {"scenario_hash", &Row::scenario_hash},
    {"system", &Row::system},
    {"mpi_library", &Row::mpi_library},
    {"thread_level", &Row::thread_level},
    {"ranks", &Row::ranks},
    {"world_ranks", &Row::world_ranks},
    {"nodes", &Row::nodes},
    {"scenario", &Row::scenario},
    {"benchmark", &Row::benchmark},
    {"experiment", &Row::experiment},
    {"method", &Row::method},
    {"params", &Row::params},
    {"bytes", &Row::bytes},
    {"sent_bytes", &Row::sent_bytes},
    {"status", &Row::status},
    {"note", &Row::note},
    {"warnings", &Row::warnings},
    {"median_us", &Row::median_us},
    {"ci_low_us", &Row::ci_low_us},
    {"ci_high_us", &Row::ci_high_us},
    {"min_us", &Row::min_us},
    {"mean_us", &Row::mean_us},
    {"p99_us", &Row::p99_us},
    {"rank_mean_us", &Row::rank_mean_us},
    {"mb_per_s", &Row::mb_per_s},
    {"messages_per_s", &Row::messages_per_s},
    {"setup_us", &Row::setup_us},
    {"baseline", &Row::baseline},
    {"ratio", &Row::ratio},
    {"ratio_low", &Row::ratio_low},
    {"ratio_high", &Row::ratio_high},
    {"verdict", &Row::verdict},
    {"rounds", &Row::rounds},
    {"iterations", &Row::iterations},
    {"converged", &Row::converged},
    {"refined", &Row::refined},
    {"host_a", &Row::host_a},
    {"host_b", &Row::host_b},
    {"probe_line_ns", &Row::probe_line_ns},
    {"probe_cpu_ns", &Row::probe_cpu_ns},
    {"probe_copy_us", &Row::probe_copy_us},
    {"caveat", &Row::caveat},
    {"figures", &Row::figures},
    {"timed", &Row::timed},
    {"tool", &Row::tool},
    {"launch", &Row::launch},
    {"device", &Row::device},
    {"asked_bytes", &Row::asked_bytes},
    {"resumes", &Row::resumes},
    {"bus_mb_per_s", &Row::bus_mb_per_s},
    {"source", &Row::source},
    {"source_line", &Row::source_line},
    {"settings", &Row::settings},
});

}  // namespace mpibench::results
