#pragma once

// A library to preload into mpibench, which counts its MPI calls and plants faults in them.
//
// MPIBENCH_FAULT holds faults, separated by ';'. Each is words of the form key=value:
//   call=MPI_Recv   where it strikes; several calls are separated by ','
//   rank=1          only on this rank of MPI_COMM_WORLD
//   min_bytes=4096  only where the call's count and type make at least so many bytes
//   after=100       only once so many calls have passed that it would have struck
//   times=10        only so many times
//   action=delay us=5           spins at the end of the call
//   action=poll us=5            the same, while the library makes progress
//   action=moody us=5 fraction=0.4    spins for that ±40%, drawn anew every millisecond
//   action=background us=5      of two calls, the second ends at least that after the first
//   action=slow fraction=0.2    spins for that share of the call's own duration
//   action=corrupt offset=8     changes that byte of a blocking call's receive buffer (default 0)
//   action=drop                 leaves a blocking call's receive buffer as it was
//   action=omit                 returns success without making the call
//   action=hang | crash | error | signal number=15
//   call=clock_gettime action=skew us=1000 fraction=0.001    an offset and a drift
//
// If MPIBENCH_COUNTING_CLOCK is set, times are made up: the clock advances by 1 µs at each reading
// and at no other time, and no rank seems to lose its core. So a call takes as long as its delay.
//
// If MPIBENCH_ONE_TAG is set, MPI_Issend and MPI_Improbe use tag 0 whatever they are given.
//
// If MPIBENCH_SIGNED is set, MPI_Reduce takes 8- and 64-bit unsigned integers for signed ones.
//
// If MPIBENCH_CUDA_AWARE is set, MPI says that it takes device pointers, and takes those of
// tests/cuda, unless MPIBENCH_ONLY_SAYS_SO is set too.
//
// If MPIBENCH_LEDGER is set, MPI_Finalize writes to that path, plus ".RANK", a line for each call
// ("MPI_Send 12") and for each kind of handle ("live_requests 0").

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace interpose {

/// A call's message. Only a blocking receive gives its buffer.
struct Message {
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  void* received = nullptr;
};

struct Fault {
  enum class Action {
    delay,
    poll,
    moody,
    background,
    slow,
    corrupt,
    drop,
    omit,
    hang,
    crash,
    error,
    signal,
    skew
  };

  Action action = Action::delay;
  double us = 0, fraction = 0, min_bytes = 0, after = 0, offset = 0, number = 0, times = 0;
};

/// The faults that MPIBENCH_FAULT plants in this call on this rank.
std::vector<Fault> faults_in(const std::string& call);

/// A line of the ledger.
std::atomic<std::int64_t>& counter(const std::string& name);
void write_ledger();

/// One MPI function.
class Call {
 public:
  explicit Call(const char* name);

  template <class Real>
  int run(const Message& message, Real real) {
    if (calls_ != nullptr) ++*calls_;
    Fault* fault = faults_.empty() ? nullptr : striking(message);
    if (fault == nullptr) return real();
    if (fault->action == Fault::Action::omit) return MPI_SUCCESS;
    const Before before = prepare(*fault, message);
    const int result = real();
    strike(*fault, message, before);
    return result;
  }

 private:
  struct Before {
    double time = 0;
    std::vector<char> buffer;
  };

  Fault* striking(const Message& message);
  static Before prepare(const Fault& fault, const Message& message);
  static void strike(const Fault& fault, const Message& message, const Before& before);

  std::atomic<std::int64_t>* calls_;
  std::vector<Fault> faults_;
};

}  // namespace interpose
