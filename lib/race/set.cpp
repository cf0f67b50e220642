#include "race/set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "race/protocol.hpp"
#include "race/turn_scheduler.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::race {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Processes::Event::Kind;

constexpr size_t most_other_bytes = 8 << 20;
constexpr const char* use_ab = "; `mpibench ab` compares launches that take no turns";

struct Failure {
  /// None for an interruption.
  std::optional<size_t> side;
  std::string cause;
};

class Set {
 public:
  Set(const std::vector<Side>& sides, const fs::path& folder, size_t number, size_t planned,
      std::uint64_t seed, double timeout)
      : scheduler_(sides.size(), seed, number % 2 == 0), timeout_(timeout) {
    for (const Side& side : sides) {
      running_.push_back({Attempt(
          side, folder, number,
          fmt::format(" {} {} --launch {}/{}", sides_flag, sides.size(), number, planned))});
    }
    // Whoever starts first may get the better memory.
    Random(seed + 1).shuffle(running_);
    if (number % 2 == 0) std::ranges::reverse(running_);
  }

  bool run() {
    try {
      start();
      while (const auto turn = scheduler_.next()) {
        processes_.send(turn->side, turn->answer + '\n');
        await(turn->side, timeout_,
              "hung: it said nothing for " + format_duration(timeout_) + " (--timeout)");
      }
      finish();
      return true;
    } catch (const Failure& failure) {
      give_up(failure);
      return false;
    }
  }

 private:
  struct RunningSide {
    Attempt attempt;
    std::string unread, first_other_line;
    size_t other_bytes = 0;
    bool checked_in = false, dismissed = false, busy = false;
  };

  /// One at a time: a job that starts takes CPU, and two of Open MPI's may fight over a folder.
  void start() {
    double patience = timeout_;
    for (size_t i = 0; i < running_.size(); ++i) {
      const auto begin = Clock::now();
      processes_.start(running_[i].attempt.command, running_[i].attempt.log, true);
      std::string cause = "did not report that it had started within " + format_duration(patience);
      if (i > 0)
        cause += ". The jobs have to be alive together, for which Slurm needs `srun --overlap`";
      await(i, patience, cause + use_ab);
      running_[i].checked_in = true;
      const std::chrono::duration<double> taken = Clock::now() - begin;
      if (i == 0) patience = std::min(timeout_, 60 + 10 * taken.count());
    }
  }

  void finish() {
    for (size_t i = 0; i < running_.size(); ++i) {
      RunningSide& running = running_[i];
      running.dismissed = true;
      processes_.send(i, "go\n");
      await(i, timeout_, "did not end within " + format_duration(timeout_));
      if (!fs::exists(running.attempt.csv))
        throw Failure{i, "wrote no results here; its rank 0 has to see this folder"};
      if (running.attempt.number > 1 || running.first_other_line.empty()) continue;
      tell(fmt::format("mpibench: warning: {} prints other text too, which is kept in {}: {}",
                       running.attempt.side, running.attempt.log.string(),
                       printable(running.first_other_line.substr(0, 200))));
    }
  }

  /// Until the side has said its line or, once dismissed, has ended.
  void await(size_t side, double seconds, const std::string& if_silent) {
    const std::chrono::milliseconds patience(std::llround(seconds * 1e3));
    Clock::time_point deadline = Clock::now() + patience;
    while (true) {
      const Processes::Event event = processes_.next(deadline);
      if (event.kind == Kind::timed_out) throw Failure{side, if_silent};
      if (event.kind == Kind::interrupted)
        throw Failure{{}, fmt::format("stopped by signal {}", event.end.signal)};
      RunningSide& running = running_[event.child];
      if (event.kind == Kind::output) {
        running.unread += event.text;
        if (read_lines(event.child, event.child == side && !running.dismissed)) return;
        if (std::exchange(running.busy, false)) deadline = Clock::now() + patience;
      } else if (running.dismissed && (event.end.ok() || running.attempt.holds_wrong_data())) {
        return;
      } else {
        throw Failure{event.child,
                      event.end.text() +
                          (running.checked_in ? "" : " before it reported that it had started")};
      }
    }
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
      } else if (expected && trim(line.substr(at + marker.size())) == still_busy) {
        running.busy = true;
      } else if (!expected || std::exchange(heard, true) ||
                 !scheduler_.hear(side, line.substr(at + marker.size()))) {
        throw Failure{side,
                      "spoke out of turn. A side must be a single MPI job; a launcher that belongs "
                      "to another MPI library starts several"};
      }
    }
    if (!other.empty()) std::ofstream(running.attempt.log, std::ios::app) << other;
    if ((running.other_bytes += other.size()) + running.unread.size() > most_other_bytes) {
      throw Failure{side, "keeps printing other text; a side has to launch mpibench"};
    }
    return heard;
  }

  void give_up(const Failure& failure) {
    processes_.end_all();
    for (const RunningSide& running : running_) running.attempt.set_aside();
    if (!failure.side) {
      tell(fmt::format("mpibench: error: {}\nThe launches that finished are in {}", failure.cause,
                       running_[0].attempt.folder.string()));
      return;
    }
    const RunningSide& running = running_[*failure.side];
    std::ofstream(running.attempt.log, std::ios::app) << running.unread;
    running.attempt.report(failure.cause);
  }

  Processes processes_;
  TurnScheduler scheduler_;
  double timeout_;
  std::vector<RunningSide> running_;
};

}  // namespace

bool run_set(const std::vector<Side>& sides, const fs::path& folder, size_t number, size_t planned,
             std::uint64_t seed, double timeout) {
  // Two sets share a seed, and the second mirrors the first: any gain from going first cancels.
  return Set(sides, folder, number, planned, mix(seed + (number + 1) / 2), timeout).run();
}

}  // namespace mpibench::race
