#include "analysis/advice/advice.hpp"

#include <algorithm>

#include "analysis/advice/break_even.hpp"
#include "analysis/advice/guidelines.hpp"
#include "analysis/advice/losses.hpp"
#include "analysis/advice/portability.hpp"
#include "analysis/advice/ranges.hpp"
#include "analysis/cautions.hpp"

namespace mpibench::analysis {
namespace {

Answer answer_for(Curve curve) {
  Answer answer;
  if (curve.choices.size() > 1) {
    answer.ranges = find_ranges(curve);
    answer.single = best_single(losses_of(curve, curve.drop_in));
    answer.break_evens = find_break_evens(curve);
  }
  answer.jumps = find_jumps(curve);
  for (const RowRefs& launch : curve.launches) {
    for (const results::Row* row : launch) answer.warnings.merge(cautions_of(*row));
  }
  answer.curve = std::move(curve);
  return answer;
}

}  // namespace

Advice advise(std::span<const results::Row> rows) {
  Advice advice;
  for (Curve& curve : curves_of(rows)) {
    if (curve.series.experiment == "links") continue;
    std::ranges::move(broken_guidelines(curve), std::back_inserter(advice.violations));
    Answer answer = answer_for(std::move(curve));
    if (!answer.ranges.empty() || !answer.jumps.empty() || !answer.curve.invalid.empty()) {
      advice.answers.push_back(std::move(answer));
    }
  }
  advice.portability = compare_sites(advice.answers);
  return advice;
}

}  // namespace mpibench::analysis
