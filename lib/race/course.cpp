#include "race/course.hpp"

#include <algorithm>

#include "race/set.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace mpibench::race {
namespace {

/// Only the times of a follow-up are judged, so its wrong data has to end the race.
bool follow_up_was_wrong(const std::vector<Attempt>& attempts, const SetPlan& plan) {
  if (plan.only.empty()) return false;
  const auto wrong = std::ranges::find_if(attempts, &Attempt::holds_wrong_data);
  if (wrong != attempts.end()) wrong->report("delivered wrong data");
  return wrong != attempts.end();
}

ExitCode make_set(const std::vector<Side>& sides, const SetPlan& plan) {
  std::vector<Attempt> attempts;
  attempts.reserve(sides.size());
  for (const Side& side : sides)
    attempts.emplace_back(side, plan.folder, plan.number, plan.request_for(0));
  if (follow_up_was_wrong(attempts, plan)) return ExitCode::gate_failed;  // before a resumption
  for (const Attempt& attempt : attempts) attempt.clear();
  if (sides.size() == 1) {
    const ExitCode code = attempts[0].run_alone();
    if (code == ExitCode::run_failed) attempts[0].set_aside();
    return code;
  }
  std::optional<Failure> failure = run_set(sides, plan);
  // A machine that stalls for a moment spoils one set, and a side that can't take turns all.
  if (failure && failure->kind == Failure::Kind::turns_not_kept) {
    for (const Attempt& attempt : attempts) attempt.clear();
    failure = run_set(sides, plan);
  }
  if (!failure) return follow_up_was_wrong(attempts, plan) ? ExitCode::gate_failed : ExitCode::ok;
  failure->report(plan.folder);
  if (plan.number > 1)
    tell("To go on, give the same command with --resume --results " +
         shell_word(plan.folder.string()));
  return ExitCode::run_failed;
}

}  // namespace

ExitCode Course::run() {
  std::vector<std::string> names(index.sides.size());
  std::ranges::transform(index.sides, names.begin(), &Side::name);
  write_index(folder, index);
  for (const Progress progress("set", index.planned, quiet, index.sets);
       index.sets < index.planned;) {
    progress.show(index.sets, listed(names, "and"));
    const ExitCode code =
        make_set(index.sides, {folder, index.sets + 1, index.planned, index.seed, timeout});
    if (code != ExitCode::ok) return code;
    if (++index.sets == index.planned && index.follows_up) index.open = find_open_points(index);
    write_index(folder, index);
  }
  std::vector<Side> sides(names.size());
  std::ranges::transform(index.sides, sides.begin(), following_up);
  for (const Progress progress("set", index.most_follow_ups(), quiet, index.follow_ups);
       index.sets_lacking() > 0;) {
    progress.show(index.follow_ups, "again, where a time looks slower");
    SetPlan plan{folder, index.sets + index.follow_ups + 1, 0, index.seed, timeout};
    plan.only = index.open;
    if (const ExitCode code = make_set(sides, plan); code != ExitCode::ok) return code;
    if (++index.follow_ups == index.sets) index.open = find_open_points(index);
    write_index(folder, index);
  }
  return ExitCode::ok;
}

}  // namespace mpibench::race
