#include <fmt/format.h>

#include <algorithm>

#include "race/kinds_of_set.hpp"
#include "race/meeting.hpp"
#include "support/units.hpp"

namespace mpibench::race {
namespace {

class ProgramSet {
 public:
  ProgramSet(const std::vector<Side>& sides, const SetPlan& plan)
      : plan_(plan), meeting_(plan.folder, sides.size()), has_ended_(sides.size()) {
    for (const size_t side : plan.starting_order(sides.size())) {
      Request request = plan.request_for(sides.size());
      request.turn = attempts_.size();
      request.patience = plan.timeout * static_cast<double>(sides.size());
      attempts_.emplace_back(sides[side], plan.folder, plan.number, request);
    }
  }

  std::optional<Failure> run() {
    std::optional<Failure> outcome;
    meeting_.open();
    try {
      start();
      await_ends();
    } catch (const Failure& failure) {
      processes_.end_all();
      for (const Attempt& attempt : attempts_) attempt.set_aside();
      outcome = failure;
    }
    meeting_.close();
    return outcome;
  }

 private:
  using Stage = Meeting::Stage;

  [[noreturn]] void blame(size_t turn, const std::string& cause) const {
    throw Failure{Failure::Kind::side_failed, cause, attempts_[turn]};
  }

  void start() {
    StartingPatience patience(plan_.timeout);
    for (size_t turn = 0; turn < attempts_.size(); ++turn) {
      if (turn + 1 == attempts_.size()) check_that_all_wait();
      const auto begin = Clock::now(), end = after(patience.seconds());
      processes_.start(attempts_[turn].script, attempts_[turn].log, false);
      while (meeting_.stage_of(turn) == Stage::launched) {
        if (Clock::now() > end) blame(turn, patience.complaint());
        watch(0.01);
      }
      patience.note_start(Clock::now() - begin);
    }
  }

  /// Until the last side has started, the others wait; in the next set another side is the last. A
  /// rank's other threads may work, since they will be stopped with it.
  void check_that_all_wait() const {
    if (const auto busy = processes_.find_busy(Processes::Threads::main))
      fail_for(*busy, attempts_[busy->child.value_or(0)]);
  }

  /// A program may run for as long as it likes, but not for much longer than another side's.
  void await_ends() {
    std::optional<Clock::time_point> end;
    while (std::ranges::count(has_ended_, false) > 0) {
      watch(0.5);
      if (!end && meeting_.count_at_least(Stage::finished) > 0) end = after(plan_.timeout);
      if (!end || Clock::now() < *end) continue;
      size_t last = std::ranges::find(has_ended_, false) - has_ended_.begin();
      for (size_t turn = 0; turn < attempts_.size(); ++turn) {
        if (meeting_.stage_of(turn) != Stage::finished) last = turn;
      }
      blame(last, fmt::format("hung: it still ran {} after another side had finished (--timeout)",
                              format_duration(plan_.timeout)));
    }
  }

  void watch(double seconds) {
    const Processes::Event event = processes_.next(std::min(after(seconds), plan_.deadline));
    stop_if_due(event, plan_);
    if (event.kind != Processes::Event::Kind::ended) return;
    if (!event.end.ok()) blame(event.child, event.end.text());
    has_ended_[event.child] = true;
    check_row(event.child);
  }

  void check_row(size_t turn) const {
    const Attempt& attempt = attempts_[turn];
    if (!fs::exists(attempt.csv))
      blame(turn, "wrote no results here; its rank 0 has to see this folder");
    const std::optional<std::string> note = attempt.note_of(results::Status::failed);
    if (note && note->starts_with(turns_not_kept))
      throw Failure{Failure::Kind::turns_not_kept, *note + use_ab, attempt};
    if (note) blame(turn, "failed: " + *note);
  }

  const SetPlan& plan_;
  Meeting meeting_;
  Processes processes_;
  /// In the order of their turns.
  std::vector<Attempt> attempts_;
  std::vector<bool> has_ended_;
};

}  // namespace

std::optional<Failure> run_program_set(const std::vector<Side>& sides, const SetPlan& plan) {
  return ProgramSet(sides, plan).run();
}

}  // namespace mpibench::race
