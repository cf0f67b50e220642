#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "program/preload/inside.hpp"
#include "program/record/traffic.hpp"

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
/// The program's call site, while a Fortran binding runs. Null otherwise.
inline thread_local const void* fortran_caller = nullptr;

using preload::next_function;

/// One call of the program's, for a handler to make and to book.
template <class Function>
class Invocation : public Event {
 public:
  Invocation(Call which, Function* function, const void* caller)
      : Event{which,
              reinterpret_cast<std::uint64_t>(fortran_caller != nullptr ? fortran_caller : caller) -
                  1},
        ledger(recorder->ledger),
        traffic(recorder->traffic),
        function_(function) {
    is_within_mpi = true;
  }
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() { is_within_mpi = false; }

  /// Makes the call, and takes the lock. False if it failed, and its arguments may be anything.
  template <class... Arguments>
  bool operator()(Arguments... arguments) {
    is_made = true;
    const std::int64_t before = ticks();
    result = function_(arguments...);
    const std::int64_t after = ticks();
    has_returned = true;
    start = static_cast<double>(before - recorder->first_tick) * recorder->seconds_per_tick;
    seconds =
        static_cast<double>(std::max<std::int64_t>(after - before, 0)) * recorder->seconds_per_tick;
    if (recorder->is_shared) lock_ = std::unique_lock(recorder->mutex);
    ledger.count(*this);
    if (result != MPI_SUCCESS) ledger.not_understood(*this);
    return result == MPI_SUCCESS;
  }

  Ledger& ledger;
  Traffic& traffic;
  int result = MPI_SUCCESS;
  bool is_made = false, has_returned = false;

 private:
  Function* function_;
  std::unique_lock<std::mutex> lock_;
};

template <class Function, class Handler, class... Arguments>
int intercept(Call which, Function* function, const void* caller, Handler handler,
              Arguments... arguments) {
  if (recorder == nullptr || is_within_mpi || recorder->has_failed.load(std::memory_order_relaxed))
    return function(arguments...);
  Invocation call(which, function, caller);
  try {
    handler(call, arguments...);
  } catch (const std::exception&) {
    if (call.is_made && !call.has_returned) throw;  // from the program's own error handler
    recorder->has_failed = true;
    if (!call.is_made) return function(arguments...);
  }
  return call.result;
}

}  // namespace mpibench::record
