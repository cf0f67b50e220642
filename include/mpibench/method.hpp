#pragma once

#include <mpi.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "mpibench/payload.hpp"
#include "mpibench/value.hpp"

namespace mpibench {

/// Numbers by name.
using Figures = std::map<std::string, double>;

enum class Role {
  choice,
  /// A choice that an application can make only by laying its data out anew.
  new_layout,
  /// A bound, not a choice. It never wins.
  reference,
};

/// What a method can't run without. Where it is lacking, the method's rows are `skipped`.
struct Needs {
  /// An MPI call that not every library has. mpi::find_call gives its address.
  const char* call = nullptr;
  int thread_level = MPI_THREAD_SINGLE;
  /// The spaces whose arrays it can handle; `host` takes in `pinned`. In others it is no default
  /// method.
  std::vector<Space> spaces = {Space::host};
  /// Whether it copies a device's arrays to the host itself, and so needs no CUDA-aware MPI.
  bool stages = false;

  bool takes(Space space) const {
    return std::ranges::count(spaces, space) > 0 || (space == Space::pinned && takes(Space::host));
  }
};

/// A method is a struct `Code` with the calls that its workload's iterate() makes. It is built as
/// `Code{workload}` on every rank, and may throw Skip then. All else about it is declared here. The
/// hooks are named, as in `.begin = &Code::post`, so that a misspelt one does not compile.
template <class Code>
struct Traits {
  Role role = Role::choice;
  /// What it shares with its siblings, such as "packing". Advice gives a gain over another idiom.
  const char* idiom = nullptr;
  /// Keeps it out of the default methods: always, or unless the benchmark sets this key.
  bool by_name = false;
  const char* with_key = nullptr;
  /// Whether building it is work that an application would do once, to be timed as `setup_us`.
  bool setup = false;
  Needs needs = {};
  /// Untimed, around each sample: for what must not stay pending between samples.
  std::function<void(Code&)> begin = {}, end = {};
  /// If it keeps its data somewhere else than the other methods do.
  std::function<Payload&(Code&)> payload = {};
  /// If it sends more or less than the payload.
  std::function<double(Code&)> sent_bytes = {};
  /// A remark for its row.
  std::function<std::string(Code&)> note = {};
  /// What it reports besides its time. Runs on every rank, after the timing; the first rank's
  /// count.
  std::function<Figures(Code&)> figures = {};
  /// Keeps it out of the default methods of a benchmark for whose keys it makes no sense.
  bool (*applies)(const Value& parameters) = nullptr;
};

}  // namespace mpibench
