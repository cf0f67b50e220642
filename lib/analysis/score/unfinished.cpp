#include "analysis/score/unfinished.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

namespace mpibench::analysis {
namespace {

using results::Row;
using Lack = Unfinished::Kind;

/// One test in one launch, by size.
using SizesRun = std::map<std::int64_t, const Result*>;
using RunsOfTest = std::map<std::pair<std::uint32_t, std::int64_t>, SizesRun>;

/// By their part without its size, and then by launch and ranks.
std::map<Part, RunsOfTest> imported_runs(const Dataset& dataset, const Site& site, SpecPoint point,
                                         Parts::By by) {
  point.bytes.reset();
  std::map<Part, RunsOfTest> tests;
  for (const auto& [part, results] : by_part(site, point, by, dataset.catalogue())) {
    RunsOfTest& runs = tests[{part.params, Part::any_size, part.method, part.job}];
    for (const Result* result : results) {
      if (!result->row->tool.empty())
        runs[{result->launch, result->row->ranks}][part.bytes] = result;
    }
  }
  return tests;
}

/// The first size that the point asks of this run, and that the run lacks.
std::optional<std::int64_t> size_lacking(const SizesRun& run, const Part& test,
                                         const SpecPoint& point, const Parts& parts) {
  if (point.bytes) return run.contains(*point.bytes) ? std::nullopt : point.bytes;
  for (const Part& part : parts.wanted) {
    if (part.params != test.params || part.method != test.method) continue;
    // nccl-tests rounds its sizes to suit the ranks, so those of another job only show how far to
    // go.
    if (part.job == test.job ? !run.contains(part.bytes)
                             : part.bytes / 2 >= std::max<std::int64_t>(run.rbegin()->first, 1))
      return part.bytes;
  }
  return std::nullopt;
}

/// The last row of each of Intel's logs that ended before the table that its fellows got to.
std::vector<const Result*> short_of_their_ranks(const std::vector<const Result*>& imported,
                                                const Dataset& dataset) {
  std::map<std::tuple<std::string_view, std::string_view, std::int64_t>, const Result*> last_in_log;
  std::map<std::int64_t, std::int64_t> most_ranks;
  for (const Result* result : imported) {
    const Row& row = *result->row;
    const Result*& last =
        last_in_log[{dataset.launches()[result->launch].file, row.source, row.world_ranks}];
    if (last == nullptr || row.ranks >= last->row->ranks) last = result;
    most_ranks[row.world_ranks] = std::max(most_ranks[row.world_ranks], row.ranks);
  }
  std::vector<const Result*> found;
  for (const auto& [log, last] : last_in_log) {
    if (last->row->ranks < most_ranks[last->row->world_ranks] && !stands_for_failed_run(*last->row))
      found.push_back(last);
  }
  return found;
}

}  // namespace

std::vector<const Result*> imported_for(const Site& site, const SpecPoint& point) {
  SpecPoint any = point;
  any.bytes.reset();
  any.method.reset();
  std::vector<const Result*> found;
  for (const results::Series& series : site.series) {
    if (series.key.benchmark != point.benchmark) continue;
    for (const Result* result : series.results()) {
      if (!result->row->tool.empty() && any.selects(*result->row)) found.push_back(result);
    }
  }
  return found;
}

std::optional<Shortfall> unfinished_runs(const Dataset& dataset, const Site& site,
                                         const SpecPoint& point, const Parts& parts) {
  const std::vector<const Result*> imported = imported_for(site, point);
  if (imported.empty()) return std::nullopt;
  std::set<JobSize> jobs;
  for (const Part& part : parts.wanted) jobs.insert(part.job);
  const auto counts = [&](const JobSize& job) {
    return parts.in_every_job || jobs.empty() || jobs.contains(job);
  };
  Shortfall gap{Shortfall::Kind::unfinished};
  std::set<std::pair<std::uint32_t, std::int64_t>> due, lacking;
  const auto add = [&](Lack lack, const Result& edge) {
    due.emplace(edge.launch, edge.row->ranks);
    if (lacking.emplace(edge.launch, edge.row->ranks).second)
      gap.runs.push_back({lack, {edge, *point.metric, dataset}});
  };
  for (const Result* result : imported) {
    if (stands_for_failed_run(*result->row) && counts(Parts::job_of(*result->row, parts.by)))
      add(Lack::failed, *result);
  }
  for (const Result* last : short_of_their_ranks(imported, dataset))
    add(Lack::too_few_ranks, *last);
  for (const auto& [test, runs] : imported_runs(dataset, site, point, parts.by)) {
    if (!counts(test.job)) continue;
    for (const auto& [launch, run] : runs) {
      due.insert(launch);
      const std::optional<std::int64_t> size = size_lacking(run, test, point, parts);
      if (!size) continue;
      if (*size < run.begin()->first) {
        add(Lack::starts_after, *run.begin()->second);
      } else {
        add(*size > run.rbegin()->first ? Lack::ends_before : Lack::skips, *run.rbegin()->second);
      }
    }
  }
  if (lacking.empty()) return std::nullopt;
  gap.lacking = std::ssize(lacking);
  gap.due = std::ssize(due);
  return gap;
}

}  // namespace mpibench::analysis
