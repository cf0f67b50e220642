// The recorder's start and end.

#include "program/preload/session.hpp"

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
/// All ranks, for the recorder's own messages.
MPI_Comm everyone = MPI_COMM_NULL;

[[gnu::constructor]] void check_at_load(int /*count*/, char** arguments) {
  preload::step_aside_for_another_mpi(arguments);
}

bool tell_listener(char letter) { return preload::send_all(channel, {&letter, 1}); }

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

/// Collective. The first rank and the last pass a short and a long message back and forth.
profile::Network measure_network(int rank, int ranks) {
  constexpr int long_bytes = 256 << 10;
  static std::array<char, long_bytes> buffer;
  const int peer = ranks - 1 - rank;
  const auto one_way = [&](int bytes) {
    std::array<double, 11> seconds{};
    for (double& time : seconds) {
      const Clock::time_point start = Clock::now();
      if (rank == 0) PMPI_Send(buffer.data(), bytes, MPI_BYTE, peer, 1, everyone);
      PMPI_Recv(buffer.data(), bytes, MPI_BYTE, peer, 1, everyone, MPI_STATUS_IGNORE);
      if (rank != 0) PMPI_Send(buffer.data(), bytes, MPI_BYTE, peer, 1, everyone);
      time = seconds_since(start) / 2;
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  };
  PMPI_Barrier(everyone);
  profile::Network network;
  if (ranks > 1 && (rank == 0 || peer == 0))
    network = {one_way(8), one_way(long_bytes) / long_bytes};
  PMPI_Bcast(&network, sizeof network, MPI_BYTE, 0, everyone);
  return network;
}

void end() {
  const std::unique_ptr<Recorder> done{std::exchange(recorder, nullptr)};
  const double seconds = static_cast<double>(ticks() - done->first_tick) * done->seconds_per_tick;
  int rank = 0, ranks = 0;
  PMPI_Comm_rank(everyone, &rank);
  PMPI_Comm_size(everyone, &ranks);
  const profile::Network network = measure_network(rank, ranks);
  profile::Recording recording;
  guarded(recording, [&] {
    if (done->has_failed) throw std::bad_alloc();
    done->traffic.finish();
    recording = done->ledger.recording(seconds, network);
    recording.threads = done->traffic.threads();
  });
  PMPI_Query_thread(&recording.thread_level);
  merge(recording, everyone, rank, ranks);
  PMPI_Comm_free(&everyone);
  if (rank == 0) hand_over(recording);
}

template <class... Arguments>
int begin(const char* name, Arguments... arguments) {
  auto* const initialise = reinterpret_cast<int (*)(Arguments...)>(next_function(name));
  if (is_within_mpi) return initialise(arguments...);
  preload::prepare_for_mpi();
  channel = preload::find_channel();
  const Clock::time_point start = Clock::now();
  const std::int64_t start_tick = ticks();
  is_within_mpi = true;
  const int result = initialise(arguments...);
  is_within_mpi = false;
  if (result != MPI_SUCCESS) return result;

  int rank = 0, ranks = 0, level = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Query_thread(&level);
  if (!tell_listener(rank == 0 ? profile::first_rank : profile::later_rank) && rank == 0) {
    std::fputs(
        "mpibench: error: this launch is not recorded: `record` takes one MPI program, which has "
        "to inherit its open files\n",
        stderr);
  }
  everyone = preload::call_the_roll("record", [] { tell_listener(profile::dismissed); });
  PMPI_Comm_set_errhandler(everyone, MPI_ERRORS_RETURN);
  preload::at_finalize<end>();
  auto* const made = new Recorder(rank, ranks);
  PMPI_Barrier(everyone);  // or a rank would start by waiting for the others' roll call
  recorder = made;
  recorder->is_shared = level == MPI_THREAD_MULTIPLE;
  recorder->first_tick = ticks();
  recorder->seconds_per_tick =
      seconds_since(start) / static_cast<double>(recorder->first_tick - start_tick);
  return result;
}

}  // namespace
}  // namespace mpibench::record

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
MPIBENCH_WRAP_INIT(MPI_, mpibench::record::begin)
MPIBENCH_WRAP_INIT(PMPI_, mpibench::record::begin)

#ifdef MPIBENCH_WRAPS_MPI_4_CALLS
/// A program that never calls MPI_Init is not recorded, and its listener has to say why.
extern "C" int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session* session) {
  using namespace mpibench;
  if (record::channel < 0) {
    record::channel = preload::find_channel();
    record::tell_listener(profile::opened_session);
  }
  void* const next = record::next_function("PMPI_Session_init");
  return reinterpret_cast<decltype(&PMPI_Session_init)>(next)(info, handler, session);
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
