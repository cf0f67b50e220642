#include "analysis/compare/formats.hpp"
#include "results/csv_writer.hpp"

namespace mpibench::analysis::compare {
namespace {

using results::csv_text;

const std::vector<std::string> columns{"benchmark",
                                       "experiment",
                                       "method",
                                       "params",
                                       "ranks",
                                       "bytes",
                                       "verdict",
                                       "note",
                                       "fails_gate",
                                       "machine_changed",
                                       "baseline_launches",
                                       "candidate_launches",
                                       "baseline_us",
                                       "candidate_us",
                                       "change",
                                       "change_low",
                                       "change_high",
                                       "raw_change",
                                       "adjusted_change",
                                       "p_value"};

std::string line(const results::RowKey& key, std::vector<std::string> rest) {
  rest.insert(rest.begin(),
              {csv_text(key.benchmark), csv_text(key.experiment), csv_text(key.method),
               csv_text(key.params), std::to_string(key.ranks), std::to_string(key.bytes)});
  rest.resize(columns.size());
  return results::csv_line(rest);
}

std::string number(const std::optional<double>& value) {
  return value ? results::csv_number(*value) : "";
}

std::string flag(bool value) { return value ? "true" : "false"; }

}  // namespace

std::string as_csv(const Comparison& comparison) {
  const std::string machine_changed = flag(comparison.machine_changed());
  std::string text = results::csv_line(columns);
  for (const Point& point : comparison.points) {
    text +=
        line(point.key,
             {std::string(name_of(point.verdict)), point.p_value ? "" : "too few launches",
              flag(point.verdict == Verdict::regressed), machine_changed,
              std::to_string(point.baseline_launches), std::to_string(point.candidate_launches),
              number(point.baseline_us), number(point.candidate_us), number(point.figure.change),
              number(point.figure.low), number(point.figure.high), number(point.raw.change),
              point.adjusted ? number(point.adjusted->change) : "", number(point.p_value)});
  }
  for (const Gap& gap : comparison.gaps) {
    text += line(gap.key, {std::string(name_of(gap.kind)), csv_text(gap.note), flag(gap.fails_gate),
                           machine_changed});
  }
  return text;
}

}  // namespace mpibench::analysis::compare
