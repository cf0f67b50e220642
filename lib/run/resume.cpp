#include "run/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/csv_writer.hpp"
#include "results/reader.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

using results::Row;

std::string series_id(Row row) {
  row.bytes = 0;
  return point_id(row);
}

void check_launch(const Row& row, const LaunchContext& launch,
                  const std::set<std::string>& hashes) {
  const auto require_same = [](const std::string& then, const std::string& now) {
    if (then == now) return;
    throw InputError(fmt::format("it was measured on {}, and this launch has {}", then, now));
  };
  require_same(plural(row.world_ranks, "rank"), plural(launch.columns.world_ranks, "rank"));
  require_same(row.mpi_library, launch.columns.mpi_library);
  require_same("--thread-level " + row.thread_level,
               "--thread-level " + launch.columns.thread_level);
  if (!hashes.contains(row.scenario_hash)) {
    throw InputError(fmt::format("it was measured with a different scenario or --set ('{}', {})",
                                 printable(row.scenario), row.scenario_hash));
  }
}

}  // namespace

std::optional<std::string> system_in(const std::filesystem::path& path) {
  std::optional<std::string> system;
  try {
    if (!std::filesystem::is_regular_file(path)) return system;
    results::parse_rows(
        read_file(path, results::largest_file), "",
        [&](const Row& row) { system = system.value_or(row.system); }, [](const std::string&) {});
  } catch (const InputError&) {
    return system;  // EarlierRows will say what is wrong with it
  }
  return system;
}

EarlierRows::EarlierRows(const std::filesystem::path& path, const LaunchContext& launch) {
  const std::string place = path.string() + ": --resume: ";
  std::string text = read_file(path, results::largest_file);
  // An earlier release wrote fewer columns, up to `caveat` at least.
  const std::string header = results::csv_header();
  const std::string_view written = std::string_view(text).substr(0, text.find('\n'));
  if (!header.starts_with(written) || written.find(",caveat") == std::string_view::npos) {
    throw InputError(place + "needs the CSV unedited, with the columns that mpibench wrote");
  }
  text.resize(text.rfind('\n') + 1);  // without a last line that was cut off
  results::parse_rows(
      text, path.string(), [&](const Row& row) { in_order_.push_back(row); },
      [](const std::string& damage) { throw InputError(damage + "; mend that before --resume"); });

  std::set<std::string> hashes;
  for (const scenario::PlannedSeries& series : launch.plan.series)
    hashes.insert(series.scenario_hash);
  try {
    for (const Row& row : in_order_) check_launch(row, launch, hashes);
    if (!in_order_.empty() && in_order_[0].system != launch.columns.system) {
      throw InputError(fmt::format("it was measured with --system '{}', not '{}'",
                                   in_order_[0].system, launch.columns.system));
    }
  } catch (const InputError& difference) {
    throw InputError(place + difference.what());
  }
  for (const Row& row : in_order_) by_point_[point_id(row)].push_back(row);
  check_methods(place, launch.plan);
}

/// Forgets the points that are to be done again.
void EarlierRows::check_methods(const std::string& place, const scenario::Plan& plan) {
  std::map<std::string, const scenario::PlannedSeries*> planned;
  for (const scenario::PlannedSeries& series : plan.series) {
    planned[series_id(blank_rows({}, series, 0).front())] = &series;
  }
  std::erase_if(by_point_, [&](const auto& point) {
    const Rows& rows = point.second;
    const auto series = planned.find(series_id(rows.front()));
    if (series == planned.end()) return false;
    std::set<std::string> then, now;
    for (const Row& row : rows) then.insert(row.method);
    for (const scenario::ChosenMethod& method : series->second->methods) now.insert(method.name);
    if (then == now) {
      return std::ranges::count(rows, results::Status::skipped, &Row::status) == std::ssize(rows);
    }
    if (point.first == point_id(in_order_.back()) && std::ranges::includes(now, then)) return true;
    throw InputError(place + describe_point(rows.front()) + " was measured with another --filter");
  });
}

void EarlierRows::trim(const std::filesystem::path& path) const {
  std::string text = results::csv_header();
  for (const Row& row : in_order_) {
    if (by_point_.contains(point_id(row))) text += results::csv_row(row);
  }
  if (text.size() == std::filesystem::file_size(path)) return;
  replace_file(path, text);
}

std::string EarlierRows::first_run() const {
  const auto kept = std::ranges::find_if(
      in_order_, [&](const Row& row) { return by_point_.contains(point_id(row)); });
  return kept == in_order_.end() ? "" : kept->run_id;
}

Rows EarlierRows::at(const std::string& point) const {
  const auto found = by_point_.find(point);
  return found == by_point_.end() ? Rows{} : found->second;
}

Rows EarlierRows::refinements(const scenario::PlannedSeries& series) const {
  const std::string wanted = series_id(blank_rows({}, series, 0).front());
  Rows added;
  for (const auto& [point, rows] : by_point_) {
    if (rows.front().refined && series_id(rows.front()) == wanted) {
      added.insert(added.end(), rows.begin(), rows.end());
    }
  }
  return added;
}

}  // namespace mpibench::run
