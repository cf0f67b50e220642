#pragma once

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "program/preload/inside.hpp"

// The start and the end of MPI, for the libraries that `record` and `time` load into a program.

namespace mpibench::preload {

/// Returns a communicator of all ranks, if all have our library. Without it a rank would never take
/// part in our calls, so this calls `giving_up` and ends the job, before the program has done
/// anything.
inline MPI_Comm call_the_roll(const char* command, void (*giving_up)()) {
  using namespace std::chrono_literals;
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto await = [&](MPI_Request request) {
    // Naps are counted, and not the clock's time, which runs on while a job is suspended.
    constexpr auto nap = 200us;
    for (auto left = 5s + ranks * 10ms + nap; left > 0s; left -= nap) {
      for (int poll = 0, done = 0; poll < 8; ++poll) {
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done != 0) return;
      }
      std::this_thread::sleep_for(nap);
    }
    std::fprintf(stderr,
                 "mpibench: error: not all %d ranks were started through `mpibench %s`; put it "
                 "before the program in every part of the launch\n",
                 ranks, command);
    giving_up();
    PMPI_Abort(MPI_COMM_WORLD, 2);
  };
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
  await(request);
  PMPI_Ibarrier(comm, &request);  // a program's own first call may be a duplication too
  await(request);
  return comm;
}

/// Runs `work` within MPI_Finalize, after the delete callbacks that the program sets on
/// MPI_COMM_SELF later. Those may still communicate.
template <void work()>
void at_finalize() {
  int key = MPI_KEYVAL_INVALID;
  const auto callback = [](MPI_Comm, int, void*, void*) {
    work();
    return MPI_SUCCESS;
  };
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
}

}  // namespace mpibench::preload

/// Defines the calls that start MPI, with a prefix of MPI_ or PMPI_. Fortran's bindings call
/// either, depending on the library.
#define MPIBENCH_WRAP_INIT(prefix, begin)                                                 \
  extern "C" int prefix##Init(int* count, char*** words) {                                \
    return begin(#prefix "Init", count, words);                                           \
  }                                                                                       \
  extern "C" int prefix##Init_thread(int* count, char*** words, int wanted, int* given) { \
    return begin(#prefix "Init_thread", count, words, wanted, given);                     \
  }
