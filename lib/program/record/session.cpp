// The recorder's start and end.

#include <sys/socket.h>

#include <cstdio>
#include <memory>

#include "program/record/recorder.hpp"

namespace mpibench::record {

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

int channel = -1;

[[gnu::constructor]] void check_at_load() { preload::refuse_another_mpi(); }

template <class... Arguments>
int begin(const char* name, Arguments... arguments) {
  auto* const initialise = reinterpret_cast<int (*)(Arguments...)>(next_function(name));
  if (is_within_mpi) return initialise(arguments...);
  preload::refuse_another_mpi();  // an interpreter has loaded its own by now
  channel = preload::find_channel();
  const Clock::time_point start = Clock::now();
  const std::int64_t start_tick = ticks();
  is_within_mpi = true;
  const int result = initialise(arguments...);
  is_within_mpi = false;
  if (result != MPI_SUCCESS) return result;

  int rank = 0, level = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Query_thread(&level);
  const char letter = rank == 0 ? profile::first_rank : profile::later_rank;
  if (!preload::send_all(channel, {&letter, 1}) && rank == 0) {
    std::fputs(
        "mpibench: error: this launch is not recorded: `record` takes one MPI program, which has "
        "to inherit its open files\n",
        stderr);
  }
  recorder = new Recorder;
  recorder->is_shared = level == MPI_THREAD_MULTIPLE;
  recorder->first_tick = ticks();
  recorder->seconds_per_tick =
      seconds_since(start) / static_cast<double>(recorder->first_tick - start_tick);
  return result;
}

/// A fault on one rank must not keep it from its part in the merge.
template <class Work>
void guarded(profile::Recording& recording, Work work) {
  try {
    work();
  } catch (const std::exception&) {
    recording = {.fault = "out of memory"};
  }
}

/// Up a binomial tree, so that no rank holds more than two recordings.
void merge(profile::Recording& recording, MPI_Comm comm, int rank, int ranks) {
  for (std::int64_t step = 1; step < ranks; step *= 2) {
    std::string bytes;
    if ((rank & step) != 0) {
      guarded(recording, [&] { bytes = encode(recording); });
      PMPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank - step, 0, comm);
      return;
    }
    if (rank + step >= ranks) continue;
    MPI_Status status;
    int count = 0;
    PMPI_Probe(rank + step, 0, comm, &status);
    PMPI_Get_count(&status, MPI_BYTE, &count);
    guarded(recording, [&] { bytes.resize(count); });
    PMPI_Recv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank + step, 0, comm,
              &status);
    guarded(recording, [&] { recording.add(profile::decode(bytes)); });
  }
}

void hand_over(profile::Recording& recording) {
  // The launcher may end the listener once this rank has ended, so wait for it, within reason.
  const timeval patience{120, 0};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    ::setsockopt(channel, SOL_SOCKET, option, &patience, sizeof patience);
  guarded(recording, [&] { preload::send_all(channel, encode(recording)); });
  ::shutdown(channel, SHUT_WR);
  char none = 0;
  ::recv(channel, &none, 1, 0);
}

int end(const char* name) {
  if (const std::unique_ptr<Recorder> done{std::exchange(recorder, nullptr)}) {
    profile::Recording recording;
    const double seconds = static_cast<double>(ticks() - done->first_tick) * done->seconds_per_tick;
    guarded(recording, [&] {
      if (done->has_failed) throw std::bad_alloc();
      done->traffic.finish();
      recording = done->ledger.recording();
      recording.threads = done->traffic.threads();
    });
    int rank = 0, ranks = 0, level = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    PMPI_Query_thread(&level);
    recording.seconds = seconds;
    recording.thread_level = level;

    MPI_Comm comm = MPI_COMM_NULL;  // not a duplicate, which would run the program's callbacks
    if (PMPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm) == MPI_SUCCESS) {
      PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
      merge(recording, comm, rank, ranks);
      PMPI_Comm_free(&comm);
      if (rank == 0) hand_over(recording);
    }
  }
  return reinterpret_cast<int (*)()>(next_function(name))();
}

}  // namespace
}  // namespace mpibench::record

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
MPIBENCH_WRAP_SESSION(MPI_, mpibench::record::begin, mpibench::record::end)
MPIBENCH_WRAP_SESSION(PMPI_, mpibench::record::begin, mpibench::record::end)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
