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
  /// The value that a result row means when `params` omits the key, in `--set` syntax. It must
  /// never change. It is also the default, unless `preferred` is set. Empty if there is none.
  std::string fallback;
  std::string help;
  Check canonical;
  /// Whether one value is itself a list, so that it takes a list of lists to sweep the key.
  bool is_list = false;
  Column column = Column::params;
  /// The only method that the key affects, or null. A sweep of the key is judged by that method.
  const char* method = nullptr;
  /// A default that replaces `fallback` in the benchmarks for which `allows_preferred` is true.
  const char* preferred = nullptr;
  bool (*allows_preferred)(const Value& parameters) = [](const Value&) { return true; };
  /// Whether each value is a different job, as with `operation`, and no way to do the same job. A
  /// sweep of such a key reports its times, but names no best value.
  bool changes_the_job = false;
  /// For a key of which only some values are the same job: a name that those values share.
  std::string (*job_of)(const std::string& value) = nullptr;
  /// Whether it only chooses which ranks take part. `score` lets systems differ in it.
  bool (*only_picks_ranks)(const Value& parameters) = [](const Value&) { return false; };
  /// The keys that say the same in another way. One that is written beside it is an error.
  std::vector<std::string> replaces = {};
  /// For a key that may name a file: turns what was written into its value, or a sweep of values.
  /// `read` gives the text of a named file, which is found from the scenario's folder.
  using ReadFile = std::function<std::string_view(const Value& name)>;
  Value (*load)(const Value& written, const ReadFile& read) = nullptr;
};

constexpr std::int64_t max_ranks = 10'000'000;

// Checks to build parameters from.
Parameter::Check integer(std::int64_t min, std::int64_t max = 1'000'000'000);
Parameter::Check integer_or_all(std::int64_t min);
Parameter::Check true_or_false();
Parameter::Check size();
Parameter::Check one_of(std::vector<std::string> names);
Parameter::Check element();
/// Checks a list of at least one item, and each item with `item`.
Parameter::Check list_of(Parameter::Check item);

/// A parameter whose default is the first of its names.
Parameter choice(std::string name, std::vector<std::string> names, const std::string& help);
/// A parameter that is true or, by default, false.
Parameter switch_parameter(std::string name, std::string help);
bool is_set(const Value& parameters, std::string_view name);
/// The same key, with `changes_the_job` set.
Parameter job_parameter(Parameter key);
Parameter seed_parameter(const std::string& of_what);
/// The key `exchange`, which a RoundTrip obeys, and the words for what is then timed.
Parameter exchange_parameter();
bool goes_both_ways(const Value& parameters);
const char* round_trip_or_exchange(const Value& parameters);

/// The key `memory`: the space that the arrays live in. With `of_pairs`, each end may have its own.
Parameter memory_parameter(bool of_pairs);
/// The spaces that a value of `memory` names, for the first and the second half of the ranks.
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
/// The key `groups`. Each group then gets a workload and a communicator of its own.
Parameter groups_parameter();
/// One pair, unless the experiment has the key `pairs`.
TeamRequest pair_team(const Value& parameters);
/// All ranks, unless keys such as `ranks` or `nodes` ask for fewer.
TeamRequest group_team(const Value& parameters);

}  // namespace mpibench
