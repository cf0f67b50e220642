#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "program/preload/inside.hpp"
#include "program/record/python.hpp"
#include "program/record/traffic.hpp"

// A wrapper takes its parameters from the call's declaration. Open MPI 5 declares persistent
// collectives, sessions and MPI_Isendrecv, though it does not claim all of MPI-4.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define MPIBENCH_WRAPS_MPI_4_CALLS
#endif

namespace mpibench::record {

/// The processor's own counter where there is one: the system's clock costs twice as much.
inline std::int64_t ticks() {
#ifdef __x86_64__
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

struct Recorder {
  Recorder(int rank, int ranks) : ledger(rank, ranks) {}

  Ledger ledger;
  Traffic traffic{ledger};
  /// Taken only if threads may call MPI at once.
  std::mutex mutex;
  bool is_shared = false;
  double seconds_per_tick = 0;
  std::int64_t first_tick = 0;
  std::atomic<bool> has_failed = false;
};

/// Set from MPI_Init to MPI_Finalize. No global here has a destructor, since a program may call MPI
/// from its own destructors.
inline Recorder* recorder = nullptr;
/// Set while a wrapper runs, so that MPI calls made by the library or by the recorder itself are
/// not counted as the program's.
inline thread_local bool is_within_mpi = false;

using preload::next_function;

/// One call of the program's, for a handler to make and to book. It holds the recorder's lock,
/// except while the call itself runs.
class Booking : public Event {
 public:
  Booking(Call which, Caller caller)
      : Event{which}, ledger(recorder->ledger), traffic(recorder->traffic), caller_(caller) {
    is_within_mpi = true;
    lock();
  }
  Booking(const Booking&) = delete;
  Booking& operator=(const Booking&) = delete;
  ~Booking() {
    unlock();
    is_within_mpi = false;
  }

  /// Finds the call's site.
  void locate() {
    entry_ = &ledger.sites.find(caller_);
    if (entry_->is_mpi4py) locate_in_python();
    site = entry_->number;
    pickles = entry_->site.pickles;
    is_repeated = ++entry_->site.calls > profile::most_start_up_calls;
  }
  /// Looks only at a site's first calls, and only in Python.
  void look_for_pickle(const void* buffer, std::int64_t bytes, MPI_Datatype type) {
    constexpr int looks = 8;
    if (entry_->site.calls <= looks && !entry_->site.lines.empty() && type == MPI_BYTE &&
        is_pickle(buffer, bytes))
      pickles = entry_->site.pickles = true;
  }

  Ledger& ledger;
  Traffic& traffic;
  int result = MPI_SUCCESS;
  bool is_made = false, has_returned = false;

 protected:
  void lock() {
    if (recorder->is_shared) recorder->mutex.lock();
    is_locked_ = recorder->is_shared;
  }
  void unlock() {
    if (std::exchange(is_locked_, false)) recorder->mutex.unlock();
  }
  bool book(std::int64_t before, std::int64_t after) {
    has_returned = true;
    start = static_cast<double>(before - recorder->first_tick) * recorder->seconds_per_tick;
    seconds =
        static_cast<double>(std::max<std::int64_t>(after - before, 0)) * recorder->seconds_per_tick;
    lock();
    ledger.count(*this);
    if (result != MPI_SUCCESS) ledger.not_understood(*this);
    return result == MPI_SUCCESS;
  }

 private:
  void locate_in_python() {
    unlock();
    const std::vector<std::string>* lines = python_lines();
    lock();
    if (lines != nullptr) entry_ = &ledger.sites.find(*lines);
  }

  Caller caller_;
  CallSites::Entry* entry_ = nullptr;
  bool is_locked_ = false;
};

template <class Function>
class Invocation : public Booking {
 public:
  Invocation(Call which, Function* function, Caller caller)
      : Booking(which, caller), function_(function) {}

  /// Makes the call. False if it failed, and its arguments may be anything.
  template <class... Arguments>
  bool operator()(Arguments... arguments) {
    if (!from_anywhere(arguments...)) return false;
    locate();
    return true;
  }
  /// The same, for a call whose site doesn't matter.
  template <class... Arguments>
  bool from_anywhere(Arguments... arguments) {
    is_made = true;
    unlock();
    const std::int64_t before = ticks();
    result = function_(arguments...);
    return book(before, ticks());
  }

 private:
  Function* function_;
};

template <class Function, class Handler, class... Arguments>
int intercept(Call which, Function* function, Caller caller, Handler handler,
              Arguments... arguments) {
  if (recorder == nullptr || is_within_mpi || recorder->has_failed.load(std::memory_order_relaxed))
    return function(arguments...);
  Invocation call(which, function, caller);
  try {
    handler(call, arguments...);
  } catch (const std::bad_alloc&) {
    if (call.is_made && !call.has_returned) throw;  // from the program's own error handler
    recorder->has_failed = true;
    if (!call.is_made) return function(arguments...);
  }
  return call.result;
}

}  // namespace mpibench::record
