#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "race/kinds_of_set.hpp"
#include "race/protocol.hpp"
#include "race/turn_scheduler.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::race {
namespace {

constexpr size_t most_other_bytes = 8 << 20;

class BenchmarkSet {
 public:
  BenchmarkSet(const std::vector<Side>& sides, const SetPlan& plan)
      : plan_(plan), scheduler_(sides.size(), plan.seed_of_pair(), plan.is_mirrored(), plan.only) {
    for (const size_t side : plan.starting_order(sides.size()))
      running_.push_back({{sides[side], plan.folder, plan.number, plan.request_for(sides.size())}});
  }

  std::optional<Failure> run() {
    try {
      start();
      while (const auto turn = scheduler_.next()) {
        processes_.send(turn->side, turn->answer + '\n');
        await(turn->side, plan_.timeout,
              "hung: it said nothing for " + format_duration(plan_.timeout) + " (--timeout)");
      }
      finish();
      return std::nullopt;
    } catch (const Failure& failure) {
      processes_.end_all();
      for (const RunningSide& running : running_) {
        running.attempt.set_aside();
        if (!running.unread.empty())
          std::ofstream(running.attempt.log, std::ios::app) << running.unread;
      }
      return failure;
    }
  }

 private:
  struct RunningSide {
    Attempt attempt;
    std::string unread, unfinished, first_other_line;
    /// When its last greeting was answered, and the least time from one to the next.
    std::optional<Clock::time_point> greeted;
    Clock::duration round_trip = Clock::duration::max();
    size_t other_bytes = 0;
    bool checked_in = false, dismissed = false, busy = false;
  };

  [[noreturn]] void blame(size_t side, const std::string& cause) const {
    throw Failure{Failure::Kind::side_failed, cause, running_[side].attempt};
  }

  /// One at a time: a job that starts takes CPU, and two of Open MPI's may fight over a folder.
  void start() {
    StartingPatience patience(plan_.timeout);
    for (size_t i = 0; i < running_.size(); ++i) {
      const auto begin = Clock::now();
      processes_.start(running_[i].attempt.script, running_[i].attempt.log, true);
      await(i, patience.seconds(), patience.complaint());
      running_[i].checked_in = true;
      check_round_trip(i);
      patience.note_start(Clock::now() - begin);
    }
  }

  void check_round_trip(size_t side) const {
    constexpr std::chrono::milliseconds slowest(50);
    const RunningSide& running = running_[side];
    if (!running.greeted || running.round_trip <= slowest) return;
    blame(side,
          fmt::format("can't take turns of a millisecond: its launcher needs {} to pass a "
                      "line to rank 0 and back{}",
                      format_duration(std::chrono::duration<double>(running.round_trip).count()),
                      use_ab));
  }

  void finish() {
    // Every side is asleep now. Its ranks watch their own threads, but can't see other processes.
    if (const auto busy = processes_.find_busy(Processes::Threads::all))
      fail_for(*busy, running_[busy->child.value_or(0)].attempt);
    for (size_t i = 0; i < running_.size(); ++i) {
      RunningSide& running = running_[i];
      running.dismissed = true;
      processes_.send(i, "go\n");
      await(i, plan_.timeout, "did not end within " + format_duration(plan_.timeout));
      if (!fs::exists(running.attempt.csv))
        blame(i, "wrote no results here; its rank 0 has to see this folder");
      if (plan_.number > 1 || !plan_.warns_of_other_text || running.first_other_line.empty())
        continue;
      tell(fmt::format("mpibench: warning: {} prints other text too, which is kept in {}: {}",
                       running.attempt.side, running.attempt.log.string(),
                       printable(running.first_other_line.substr(0, 200))));
    }
  }

  /// Until the side has said its line or, once dismissed, has ended.
  void await(size_t side, double seconds, const std::string& if_silent) {
    using Kind = Processes::Event::Kind;
    Clock::time_point deadline = after(seconds);
    while (true) {
      const Processes::Event event = processes_.next(std::min(deadline, plan_.deadline));
      stop_if_due(event, plan_);
      if (event.kind == Kind::timed_out) blame(side, if_silent);
      RunningSide& running = running_[event.child];
      if (event.kind == Kind::output) {
        running.unread += event.text;
        if (read_lines(event.child, event.child == side && !running.dismissed)) return;
        if (std::exchange(running.busy, false)) deadline = after(seconds);
      } else if (running.dismissed && (event.end.ok() || running.attempt.holds_wrong_data())) {
        return;
      } else {
        blame(event.child,
              event.end.text() +
                  (running.checked_in ? "" : " before it reported that it had started"));
      }
    }
  }

  /// Handles a line after which the side does not wait for a turn. False if it is another.
  bool hear_aside(size_t side, std::string_view line) {
    RunningSide& running = running_[side];
    if (line == still_busy) {
      running.busy = true;
    } else if (line == greeting) {
      const Clock::time_point now = Clock::now();
      if (const auto last = std::exchange(running.greeted, now))
        running.round_trip = std::min(running.round_trip, now - *last);
      processes_.send(side, "go\n");
    } else if (line.starts_with(more_follows)) {
      running.unfinished += std::string(trim(line.substr(more_follows.size()))) + ' ';
    } else {
      return false;
    }
    return true;
  }

  /// Whether the side has said its line. Anything else goes to its log.
  bool read_lines(size_t side, bool expected) {
    RunningSide& running = running_[side];
    bool heard = false;
    std::vector<std::string> lines = split(std::exchange(running.unread, {}), '\n');
    running.unread = std::move(lines.back());
    lines.pop_back();
    std::string other;
    for (const std::string& line : lines) {
      const size_t at = line.find(marker);
      if (at == std::string::npos) {
        other += line + '\n';
        if (running.first_other_line.empty()) running.first_other_line = trim(line);
        continue;
      }
      const std::string_view said = trim(std::string_view(line).substr(at + marker.size()));
      const bool may_speak = expected && !heard;
      if (may_speak && hear_aside(side, said)) continue;
      heard =
          may_speak && scheduler_.hear(side, std::exchange(running.unfinished, {}).append(said));
      if (!heard) {
        blame(side,
              "spoke out of turn. A side must be a single MPI job; a launcher that belongs "
              "to another MPI library starts several");
      }
    }
    if (!other.empty()) std::ofstream(running.attempt.log, std::ios::app) << other;
    if ((running.other_bytes += other.size()) + running.unread.size() > most_other_bytes) {
      blame(side, "keeps printing other text; a side has to launch mpibench");
    }
    return heard;
  }

  const SetPlan& plan_;
  Processes processes_;
  TurnScheduler scheduler_;
  std::vector<RunningSide> running_;
};

}  // namespace

std::optional<Failure> run_benchmark_set(const std::vector<Side>& sides, const SetPlan& plan) {
  return BenchmarkSet(sides, plan).run();
}

}  // namespace mpibench::race
