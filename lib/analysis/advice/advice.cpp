#include "analysis/advice/advice.hpp"

#include <algorithm>

#include "analysis/advice/break_even.hpp"
#include "analysis/advice/guidelines.hpp"
#include "analysis/advice/imported.hpp"
#include "analysis/advice/inversions.hpp"
#include "analysis/advice/losses.hpp"
#include "analysis/advice/portability.hpp"
#include "analysis/advice/ranges.hpp"
#include "analysis/advice/short_answer.hpp"
#include "analysis/advice/sweeps.hpp"
#include "results/warnings.hpp"

namespace mpibench::analysis {
namespace {

Answer answer_for(Contest given, const Dataset& dataset) {
  Answer answer{std::move(given)};
  const Contest& contest = answer.contest;
  // If all other methods crashed or were cut short, the one that is left is still worth advising.
  if (contest.choices.size() > (contest.failed.empty() && contest.cut_short.empty() ? 1 : 0)) {
    answer.ranges = find_ranges(contest);
    answer.in_short = short_answer(contest, answer.ranges);
    answer.single = best_single(losses_of(contest, contest.drop_in));
    answer.break_evens = find_break_evens(contest);
  }
  answer.jumps = find_jumps(contest);
  answer.inversion = find_inversion(contest, dataset);
  for (const RowRefs& launch : contest.runs) {
    for (const results::Row* row : launch) answer.warnings.merge(cautions_of(*row));
  }
  if (contest.disturbed) answer.warnings.emplace(results::warnings::disturbed.code);
  return answer;
}

}  // namespace

Advice advise(const Dataset& dataset) {
  Advice advice;
  for (Contest& contest : contests_of(dataset)) {
    if (contest.declared->measures_links) {
      advice.answers.push_back({std::move(contest)});
      continue;
    }
    std::ranges::move(broken_guidelines(contest), std::back_inserter(advice.violations));
    advice.answers.push_back(answer_for(std::move(contest), dataset));
  }
  std::ranges::move(broken_across_tests(advice.answers), std::back_inserter(advice.violations));
  advice.sweeps = find_sweeps(advice.answers);
  std::erase_if(advice.answers, [](const Answer& answer) {
    return answer.ranges.empty() && answer.jumps.empty() && !answer.inversion &&
           answer.contest.invalid.empty() && answer.contest.failed.empty() &&
           !answer.warnings.contains(std::string(results::warnings::disturbed.code));
  });
  advice.portability = compare_sites(advice.answers);
  return advice;
}

}  // namespace mpibench::analysis
