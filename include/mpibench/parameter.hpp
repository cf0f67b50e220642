#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mpibench/memory.hpp"
#include "mpibench/value.hpp"

namespace mpibench {

/// A key of a benchmark.
struct Parameter {
  /// Checks a value, and returns it in its one canonical spelling.
  using Check = std::function<Value(const Value&)>;
  enum class Column {
    params,  // in `params`, unless at its default
    own,     // has a column of its own
    none,    // doesn't change what a time means, and can't be swept
  };

  std::string name;
  /// What a row means by leaving the key out of `params`, as `--set` would take it. So it never
  /// changes. It is the default too, unless there is a `preferred` value. Empty if there is none.
  std::string fallback;
  std::string help;
  Check canonical;
  /// A list is one value; a list of lists is a sweep.
  bool is_list = false;
  Column column = Column::params;
  /// The one method that it matters to, if there is such. A sweep of it is judged by that method.
  const char* method = nullptr;
  /// The default, where that is not `fallback`, in the benchmarks whose other keys allow it.
  const char* preferred = nullptr;
  bool (*allows_preferred)(const Value& parameters) = [](const Value&) { return true; };
  /// Whether its values are different jobs, of which none can take another's place. A sweep of such
  /// a key gets its times, but no best value.
  bool changes_the_job = false;
  /// Whether it only chooses which ranks take part. `score` lets systems differ in it.
  bool (*only_picks_ranks)(const Value& parameters) = [](const Value&) { return false; };
};

constexpr std::int64_t max_ranks = 10'000'000;

// Checks to build parameters from.
Parameter::Check integer(std::int64_t min, std::int64_t max = 1'000'000'000);
Parameter::Check integer_or_all(std::int64_t min);
Parameter::Check size();
Parameter::Check one_of(std::vector<std::string> names);
Parameter::Check element();
/// At least one item.
Parameter::Check list_of(Parameter::Check item);

/// A parameter whose default is the first of its names.
Parameter choice(std::string name, std::vector<std::string> names, const std::string& help);
/// A parameter that is true or, by default, false.
Parameter switch_parameter(std::string name, std::string help);
bool is_set(const Value& parameters, std::string_view name);
/// The same key, with `changes_the_job` set.
Parameter job_parameter(Parameter key);
Parameter seed_parameter(const std::string& of_what);
/// `exchange`, which a RoundTrip obeys, and the words for what it then times.
Parameter exchange_parameter();
bool goes_both_ways(const Value& parameters);
const char* round_trip_or_exchange(const Value& parameters);

/// `memory`, which puts a workload's arrays in a space; for pairs, also in one for each end.
Parameter memory_parameter(bool of_pairs);
/// The spaces that such a value names: of the first half of the ranks, and of the second.
std::array<Space, 2> spaces_in(std::string_view memory);
/// Whether either end has its arrays on a device.
bool uses_device(const Value& parameters);

// Which ranks take part: the keys, and the team that they ask for.
struct TeamRequest;
Parameter placement_parameter();
Parameter ranks_parameter();
Parameter ranks_per_node_parameter();
Parameter spread_parameter();
Parameter pairs_per_node_parameter();
Parameter nodes_parameter();
/// One pair, unless the experiment has the key `pairs`.
TeamRequest pair_team(const Value& parameters);
/// All ranks, unless the experiment has the keys above.
TeamRequest group_team(const Value& parameters);

}  // namespace mpibench
