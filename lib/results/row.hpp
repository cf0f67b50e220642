#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "results/params.hpp"

namespace mpibench::results {

constexpr std::int64_t current_schema = 1;

/// Methods whose ratio is below this are tied.
constexpr double tie_margin = 1.03;

enum class Status : std::uint8_t { ok, skipped, invalid, failed };
enum class Verdict { none, best, tied, unclear, slower, reference };

std::string_view name_of(Status status);
std::string_view name_of(Verdict verdict);

/// What matches rows between files.
struct RowKey {
  std::string benchmark;
  std::string experiment;
  Params params;
  std::int64_t ranks = 0;
  std::int64_t bytes = 0;
  std::string method;

  std::strong_ordering operator<=>(const RowKey&) const = default;
  /// "fields/packed/types=[i8,f64]/ranks:2/bytes:4096". Other tools follow a point by it.
  std::string label() const;
};

/// One method at one point. docs/reference/results.md defines each member, under the same name.
struct Row {
  using Number = std::optional<double>;

  std::int64_t schema = current_schema;
  std::string run_id, timestamp, version, seed, tags, scenario_hash;
  std::string system, mpi_library, thread_level;
  std::int64_t ranks = 0, world_ranks = 0, nodes = 0;
  std::string scenario, benchmark, experiment, method;
  Params params;
  std::int64_t bytes = 0;
  Number sent_bytes;
  Status status = Status::ok;
  std::string note, warnings;
  Number median_us, ci_low_us, ci_high_us, min_us, mean_us, p99_us, rank_mean_us;
  Number mb_per_s, messages_per_s, setup_us;
  std::string baseline;
  Number ratio, ratio_low, ratio_high;
  Verdict verdict = Verdict::none;
  std::optional<std::int64_t> rounds, iterations;
  std::optional<bool> converged;
  bool refined = false;
  std::string host_a, host_b;
  Number probe_line_ns, probe_cpu_ns, probe_copy_us;
  std::string caveat, figures, timed, tool, launch, device;
  std::optional<std::int64_t> asked_bytes;
  std::string resumes;
  Number bus_mb_per_s;
  std::string source;
  std::optional<std::int64_t> source_line;
  std::string settings;

  RowKey key() const { return {benchmark, experiment, params, ranks, bytes, method}; }
  bool ok() const { return status == Status::ok; }
};

/// The `caveat` of a method that an application can adopt only by laying its data out anew.
constexpr std::string_view caveat_new_layout = "new_layout";

/// One of the row's `figures`.
std::optional<double> figure_of(const Row& row, const std::string& name);

/// A method that was cut short is `skipped`, and has no time. Its `figures` hold a lower bound.
constexpr std::string_view lower_bound_figure = "at_least_us";
std::optional<double> lower_bound_of(const Row& row);

/// The two numbers of a `launch`: "3 of 5", or "3/5".
std::optional<std::pair<int, int>> parse_launch(const std::string& text);

}  // namespace mpibench::results
