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
  /// A bound to compare with, which no application could choose. It never wins.
  reference,
};

/// What a method can't run without. Where it is lacking, the method's rows are `skipped`.
struct Needs {
  /// An MPI call that not every library has. mpi::find_call gives its address.
  const char* call = nullptr;
  int thread_level = MPI_THREAD_SINGLE;
  /// The memory spaces that it can handle; `host` includes `pinned`. With arrays in any other
  /// space, it does not run by default.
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
  /// The technique that it shares with similar methods, such as "packing". Advice compares these.
  const char* idiom = nullptr;
  /// Run it only if the benchmark names it (`by_name`), or also if that sets the key `with_key`.
  bool by_name = false;
  const char* with_key = nullptr;
  /// Whether building it is work that an application would do once, to be timed as `setup_us`.
  bool setup = false;
  Needs needs = {};
  /// Untimed, around each sample: for what must not stay pending between samples.
  std::function<void(Code&)> begin = {}, end = {};
  /// The payload to validate, for a method that keeps its data elsewhere than the workload does.
  std::function<Payload&(Code&)> payload = {};
  /// The bytes that it really sends, for a method that sends more or less than the payload.
  std::function<double(Code&)> sent_bytes = {};
  /// A remark for its row.
  std::function<std::string(Code&)> note = {};
  /// What it reports besides its time. Runs on every rank after the timing, but only the first
  /// rank's figures are kept.
  std::function<Figures(Code&)> figures = {};
  /// Whether it makes sense for a benchmark with these keys. If not, it does not run by default.
  bool (*applies)(const Value& parameters) = nullptr;
};

}  // namespace mpibench
