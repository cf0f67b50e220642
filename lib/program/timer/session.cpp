// The library that `time` preloads: it wraps the start of MPI, and no other MPI call.

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "program/preload/session.hpp"
#include "program/timer/clocks.hpp"
#include "program/timer/turns.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::timer {
namespace {

using preload::RankTime;
using preload::TimerMessage;
using Event = TimerMessage::Event;

/// Hosts that disagree by more would spend much of a turn waiting for each other.
constexpr Nanoseconds largest_clock_error = Schedule::turn_length / 5;

/// Nothing here has a destructor, since a program may end MPI from one of its own.
struct Session {
  int channel = -1;
  pid_t process = 0;
  TimerMessage message;
  Nanoseconds start = 0;
  Turns* turns = nullptr;
  ClockOffset offset;

  Nanoseconds own_time() const {
    return turns != nullptr ? turns->schedule().own_time(read_clock()) : read_clock();
  }
} session;

thread_local bool is_within_mpi = false;

[[gnu::constructor]] void check_at_load(int /*count*/, char** arguments) {
  preload::step_aside_for_another_mpi(arguments);
}

/// Returns once the listener has answered. With MSG_DONTWAIT it keeps the core busy meanwhile.
bool report(Event event, const std::vector<RankTime>& times = {}, int flags = 0) {
  session.message.event = event;
  auto* const bytes = reinterpret_cast<char*>(&session.message);
  const auto* const more = reinterpret_cast<const char*>(times.data());
  if (!preload::send_all(session.channel, {bytes, sizeof session.message}) ||
      !preload::send_all(session.channel, {more, times.size() * sizeof(RankTime)}))
    return false;
  for (size_t done = 0; done < sizeof session.message; ::sched_yield()) {
    const ssize_t count =
        ::recv(session.channel, bytes + done, sizeof session.message - done, flags);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

void report_exit(int status, void* = nullptr) {
  if (::getpid() != session.process) return;
  session.message.exit_status = status & 0xff;
  report(Event::exited);
}

void start_timing() {
  session.channel = preload::find_channel();
  session.process = ::getpid();
  ::on_exit(report_exit, nullptr);
  PMPI_Comm_rank(MPI_COMM_WORLD, &session.message.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &session.message.ranks);
  PMPI_Query_thread(&session.message.thread_level);
  auto& closed = session.message.closed_components;
  mpi::closed_components().copy(closed.data(), closed.size() - 1);
  MPI_Comm all = preload::call_the_roll("time", [] { report(Event::started); });
  const mpi::Harness world(all);
  PMPI_Comm_free(&all);
  std::optional<Schedule> schedule = place_in_race();
  if (schedule) {
    // The sides agree through the time of day on their rank 0's host.
    session.offset = measure_offset(world);
    schedule->offset =
        session.offset.value + world.broadcast(read_clock(CLOCK_REALTIME) - read_clock());
  }
  if (!report(Event::started) && world.rank() == 0) {
    std::fputs(
        "mpibench: error: this launch is not timed: `time` takes one MPI program, which has to "
        "inherit its open files\n",
        stderr);
  }
  if (schedule) {
    world.rest_until_all_arrive();
    session.turns = new Turns(*schedule);
  }
  world.barrier();
  session.start = session.own_time();
}

/// A side that is done goes on taking turns, and keeps its cores busy in them. So a longer side
/// meets the same conditions to its end.
void finish_turns(const mpi::Harness& world, RankTime& own) {
  world.barrier();
  if (world.rank() == 0) report(Event::finished, {}, MSG_DONTWAIT);
  world.barrier();
  session.turns->end();
  own.trouble = session.turns->trouble();
  const ClockOffset now = measure_offset(world);
  if (std::max({std::abs(now.value - session.offset.value), now.error, session.offset.error}) >
      largest_clock_error)
    own.trouble = preload::TurnTrouble::clocks;
}

void finish_timing() {
  RankTime own{.seconds = 1e-9 * static_cast<double>(session.own_time() - session.start)};
  if (session.turns != nullptr)
    own.asleep_seconds = 1e-9 * static_cast<double>(session.turns->asleep());
  ::gethostname(own.host.data(), own.host.size() - 1);
  ::sched_getaffinity(0, sizeof own.cpus, &own.cpus);

  const auto world = mpi::Harness::apart_from(MPI_COMM_WORLD);
  if (session.turns != nullptr) finish_turns(world, own);
  std::vector<RankTime> all(world.rank() == 0 ? world.size() : 0);
  PMPI_Gather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, 0, world.comm());
  if (world.rank() == 0) report(Event::timed, all);
  // Any rank may yet fail, and its listener then has to find the row.
  session.message.results = world.broadcast(session.message.results);
  if (world.rank() != 0) report(Event::timed);
}

template <class... Arguments>
int begin(const char* name, Arguments... arguments) {
  auto* const initialise = reinterpret_cast<int (*)(Arguments...)>(preload::next_function(name));
  if (is_within_mpi) return initialise(arguments...);
  preload::prepare_for_mpi();
  is_within_mpi = true;
  const int result = initialise(arguments...);
  is_within_mpi = false;
  if (result != MPI_SUCCESS) return result;
  preload::at_finalize<finish_timing>();
  start_timing();
  return result;
}

[[noreturn]] void exit_at_once(int status) {
  report_exit(status);
  while (true) ::syscall(SYS_exit_group, status);
}

}  // namespace
}  // namespace mpibench::timer

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
MPIBENCH_WRAP_INIT(MPI_, mpibench::timer::begin)
MPIBENCH_WRAP_INIT(PMPI_, mpibench::timer::begin)

// With these wrapped, a process that ends without a report was killed.
extern "C" void _exit(int status) { mpibench::timer::exit_at_once(status); }
extern "C" void _Exit(int status) noexcept { mpibench::timer::exit_at_once(status); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
