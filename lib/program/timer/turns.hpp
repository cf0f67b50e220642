#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <thread>

#include "program/preload/timing.hpp"
#include "program/timer/schedule.hpp"

namespace mpibench::timer {

/// This side's place in a race, with no offset yet. Nothing outside a race.
const std::optional<Schedule>& place_in_race();

/// Whether the process may have been stopped for the other sides since that time.
bool was_paused_since(Nanoseconds time);

/// Stops this process, with all its threads, while other sides have their turns.
///
/// The kernel's timers send SIGSTOP and SIGCONT, so both come on time however busy the cores are. A
/// thread only sets those timers, several cycles ahead.
class Turns {
 public:
  /// Returns at the start of one of this side's turns.
  explicit Turns(const Schedule& schedule);
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;

  /// Lets the process run freely again.
  void end();

  const Schedule& schedule() const { return schedule_; }
  Nanoseconds asleep() const { return asleep_; }
  /// Once the turns have ended.
  preload::TurnTrouble trouble() const { return trouble_; }

 private:
  static constexpr int cycles_ahead = 8;

  bool make_timers();
  void set_timers(std::int64_t cycle);
  void keep_pace();

  const Schedule schedule_;
  const std::int64_t first_cycle_ = schedule_.cycle_at(read_clock()) + 2;
  std::array<timer_t, cycles_ahead + 1> stops_{}, continues_{};
  preload::TurnTrouble trouble_ = preload::TurnTrouble::none;
  std::atomic<Nanoseconds> asleep_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::thread thread_;
};

}  // namespace mpibench::timer
