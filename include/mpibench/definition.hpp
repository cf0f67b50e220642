#pragma once

#include <string>
#include <vector>

#include "mpibench/parameter.hpp"

namespace mpibench {

/// A way of writing a communication, in a newcomer's words, and the methods that stand for it.
struct Way {
  std::string words;
  std::vector<std::string> methods;
};

/// What a user may expect of any MPI library. `advise` reports where it does not hold.
struct Guideline {
  /// What `method` should be no slower than.
  enum class Against {
    rivals,         // the fastest of `rivals`, at the same size
    larger_sizes,   // itself, at any larger size
    smaller_sizes,  // itself, with the same bytes in several smaller messages
    other_values,   // itself, with `key` at each of `steps` in turn instead of `value`
  };

  std::string name;
  /// In words, such as "MPI_Scatter is no slower than a loop of sends".
  std::string expectation;
  std::string method;
  std::vector<std::string> rivals = {};
  /// Whether the guideline holds for a benchmark with these keys. Null if it always does.
  bool (*applies)(const Value& parameters) = nullptr;
  Against against = Against::rivals;
  /// For `other_values`, as in: `operation`, allreduce, and the steps reduce and bcast.
  std::string key = {}, value = {};
  std::vector<std::string> steps = {};
  /// A key that the steps after the first may lack, as a broadcast lacks a reduction's `type`.
  std::string key_of_first_step = {};
};

/// An experiment: one question, its keys, and what its results mean. The scenario's checks, `list`,
/// the advice and the figures all follow from this.
///
/// Its functions take a table of the benchmark's keys. When results are read, those values are
/// text: read them with is_word(), integer() or boolean().
struct Definition {
  /// Like the names of methods and keys, it is made of lower-case letters, digits and underscores.
  std::string name;
  std::string question;
  std::vector<Parameter> parameters = {};
  /// The default sizes, as `--set` would take them. If empty, sizes are optional.
  std::string sizes = "{from=8, to=2MiB, factor=4}";
  /// The ranks that take part: `group_team`, or by default `pair_team`.
  TeamRequest (*team)(const Value& parameters) = nullptr;
  /// The parameter that fixes the size, if one does. `sizes` beside it is an error.
  const Value* (*sized_by)(const Value& parameters) = [](const Value&) -> const Value* {
    return nullptr;
  };
  /// Whether `sizes` is allowed beside that parameter after all; a size then holds copies of it.
  bool sizes_repeat = false;
  /// Whether it times rooted or collective operations: one at a time, as `sync` says.
  bool collective = false;
  /// What one operation is, in a few words: "half a round trip".
  const char* (*timed)(const Value& parameters) = [](const Value&) { return ""; };
  /// Whether it is one of the field's standard tests, which reuse their buffers by default.
  bool standard = false;
  /// The ways that people have in mind when they ask the question. The short answer compares each
  /// with the first, before it names any other method.
  std::vector<Way> ways = {};
  std::vector<Guideline> guidelines = {};
  /// The workload's `profile.streams`, if that follows from the keys and the ranks. `score` then
  /// checks the rates in a file against its times.
  int (*streams)(const Value& parameters, int ranks) = nullptr;
  /// Whether tables and figures show its rate instead of its time, as for a bandwidth test.
  bool (*shows_rate)(const Value& parameters) = [](const Value&) { return false; };
  /// How many times its size one operation has to move in or out of the busiest rank, at best. That
  /// over the time is the bus bandwidth. 0 if it has none.
  double (*bus_factor)(const Value& parameters, int ranks) = [](const Value&, int) { return 0.0; };
};

}  // namespace mpibench
