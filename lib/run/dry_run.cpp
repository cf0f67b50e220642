#include "run/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/table.hpp"
#include "run/launch.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::run {
namespace {

struct Needs {
  std::string benchmark;
  std::string experiment;
  std::int64_t points = 0;
  std::int64_t skipped = 0;
  std::int64_t added = 0;
  std::int64_t memory = 0;
  double seconds = 0;

  void add(const scenario::PlannedSeries& series, const system::Machine& machine) {
    std::int64_t measured = 0;
    for (const scenario::PlannedPoint& point : series.points) {
      ++(point.skipped ? skipped : measured);
      if (!point.skipped) memory = std::max(memory, point.memory);
    }
    const int budget = measured > 1 ? series.refine_budget : 0;
    points += std::ssize(series.points);
    added += budget;
    seconds += static_cast<double>(measured + budget) * sampling_time(series, machine);
  }

  std::vector<std::string> cells() const {
    return {benchmark,
            experiment,
            std::to_string(points),
            std::to_string(skipped),
            std::to_string(added),
            format_bytes(memory),
            format_duration(seconds)};
  }
};

}  // namespace

double sampling_time(const scenario::PlannedSeries& series, const system::Machine& machine) {
  const int in_turn = series.team.one_at_a_time ? teams_at_once(series.team, machine) : 1;
  return series.settings.max_time * in_turn *
         static_cast<double>(pairings(series.team, machine).size());
}

std::string dry_run(const Options& options, const system::Machine& machine) {
  scenario::Request request = options.request;
  scenario::Files files;
  const std::string level = choose_early(options, machine).thread_level;
  const auto plan =
      plan_from_disk(request, {machine, level == "multiple", options.max_memory}, files);
  check_thread_level(plan, options, level);

  std::vector<Needs> benchmarks;
  Needs total{"total"};
  std::set<std::string> remarks;
  for (const std::string& notice : plan.notices) remarks.insert("note: " + notice);
  for (const scenario::PlannedSeries& series : plan.series) {
    if (benchmarks.empty() || benchmarks.back().benchmark != series.benchmark) {
      benchmarks.push_back({series.benchmark, series.experiment->name});
    }
    benchmarks.back().add(series, machine);
    total.add(series, machine);
    for (const scenario::PlannedPoint& point : series.points) {
      if (point.skipped) remarks.insert("skipped in " + series.benchmark + ": " + *point.skipped);
    }
  }
  constexpr auto right = report::Table::Align::right;
  report::Table table({{"benchmark"},
                       {"experiment"},
                       {"points", right},
                       {"skipped", right},
                       {"refine", right},
                       {"memory per rank", right},
                       {"time bound", right}});
  for (const Needs& needs : benchmarks) table.add_words(needs.cells());
  table.add_words(total.cells());

  std::string text = fmt::format("Plan for {} on {}\n\n{}\n", plural(machine.ranks, "rank"),
                                 plural(machine.nodes, "node"), table.terminal());
  for (const std::string& remark : remarks) text += wrap(printable(remark), 2) + '\n';
  return text +
         "Memory is that of the largest point, on its busiest rank. The time bound is the sum of\n"
         "max_time. The launch takes longer where validation or single operations are slow.\n";
}

}  // namespace mpibench::run
