#include "program/timer/turns.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

namespace mpibench::timer {
namespace {

using preload::TurnTrouble;

constexpr double most_missed_share = 0.05;

std::atomic<const Schedule*> running_schedule = nullptr;

void sleep_until(Nanoseconds time) {
  const timespec end = as_timespec(time);
  while (::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr) == EINTR) continue;
}

/// A handler would run at every turn, and interrupt the program's system calls.
bool handles_continue_signal() {
  struct sigaction action {};
  ::sigaction(SIGCONT, nullptr, &action);
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool blocks_continue_signal() {
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, SIGCONT) == 1;
}

/// A GPU works on through the other sides' turns, and a program that waits for it looks busy.
bool has_mapped_a_gpu() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    for (const char* device : {"/dev/nvidia-uvm", "/dev/kfd", "/dev/dri/render"}) {
      if (line.find(device) != std::string::npos) return true;
    }
  }
  return false;
}

/// For how long the process has run, or its main thread has waited for a core.
Nanoseconds busy_time(int statistics) {
  std::array<char, 128> text{};
  Nanoseconds waited = 0;
  if (::pread(statistics, text.data(), text.size() - 1, 0) > 0)
    std::sscanf(text.data(), "%*d %" SCNd64, &waited);
  return read_clock(CLOCK_PROCESS_CPUTIME_ID) + waited;
}

}  // namespace

const std::optional<Schedule>& place_in_race() {
  static const std::optional<Schedule> place = []() -> std::optional<Schedule> {
    const char* text = std::getenv(preload::turn_variable);
    Schedule found;
    if (text == nullptr || std::sscanf(text, "%d/%d", &found.turn, &found.sides) != 2) return {};
    return found;
  }();
  return place;
}

bool was_paused_since(Nanoseconds time) {
  const Schedule* schedule = running_schedule;
  return schedule != nullptr && schedule->cycle_at(time) != schedule->cycle_at(read_clock());
}

Turns::Turns(const Schedule& schedule) : schedule_(schedule) {
  if (handles_continue_signal() || blocks_continue_signal()) {
    trouble_ = TurnTrouble::continue_signal;
  } else if (!make_timers()) {
    trouble_ = TurnTrouble::no_timers;
  } else {
    running_schedule = &schedule_;
    sigset_t all, usual;  // the program's signals must not go to our thread
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &usual);
    thread_ = std::thread([this] { keep_pace(); });
    ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    sleep_until(schedule_.start_of(first_cycle_));
  }
}

bool Turns::make_timers() {
  const auto make = [](int signal, timer_t& timer) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal;
    return ::timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
  };
  return std::ranges::all_of(stops_, [&](timer_t& timer) { return make(SIGSTOP, timer); }) &&
         std::ranges::all_of(continues_, [&](timer_t& timer) { return make(SIGCONT, timer); });
}

void Turns::set_timers(std::int64_t cycle) {
  const auto set = [&](const auto& timers, Nanoseconds time) {
    const itimerspec once{{}, as_timespec(time)};
    ::timer_settime(timers[cycle % timers.size()], TIMER_ABSTIME, &once, nullptr);
  };
  // In this order, and never late, so that each stop has a timer that ends it.
  set(continues_, schedule_.start_of(cycle + 1));
  const Nanoseconds stop = schedule_.start_of(cycle) + Schedule::run_length;
  if (stop > read_clock()) set(stops_, stop);
}

void Turns::keep_pace() {
  const int statistics = ::open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
  std::int64_t next = first_cycle_, missed = 0;
  std::optional<Nanoseconds> idle_before;
  while (!is_ending_ && trouble_ == TurnTrouble::none) {
    if (handles_continue_signal()) trouble_ = TurnTrouble::continue_signal;
    const Nanoseconds now = read_clock();
    const std::int64_t cycle = schedule_.cycle_at(now);
    missed += std::max<std::int64_t>(cycle - next, 0);
    for (next = std::max(next, cycle); next < cycle + cycles_ahead; ++next) set_timers(next);
    if (cycle >= first_cycle_) {
      // A short nap mostly ends within its turn, and counts in full as it is.
      const Nanoseconds idle = schedule_.own_time(read_clock()) - busy_time(statistics);
      const Nanoseconds nap = idle - std::exchange(idle_before, idle).value_or(idle);
      if (nap > Schedule::run_length / 2) asleep_ += nap;
    }
    sleep_until(schedule_.start_of(cycle + 1));
  }
  ::close(statistics);
  if (missed > most_missed_share * static_cast<double>(next - first_cycle_))
    trouble_ = TurnTrouble::missed_turns;
}

void Turns::end() {
  if (!thread_.joinable()) return;
  is_ending_ = true;
  thread_.join();
  for (const timer_t timer : stops_) ::timer_delete(timer);
  ::kill(::getpid(), SIGCONT);  // cancels a stop that is on its way
  for (const timer_t timer : continues_) ::timer_delete(timer);
  running_schedule = nullptr;
  if (has_mapped_a_gpu()) trouble_ = TurnTrouble::gpu;
}

}  // namespace mpibench::timer
