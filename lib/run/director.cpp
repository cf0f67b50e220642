#include "run/director.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/crossovers.hpp"
#include "mpi/session.hpp"
#include "run/console.hpp"
#include "run/crew.hpp"
#include "run/links.hpp"
#include "run/record.hpp"
#include "run/recorder.hpp"

namespace mpibench::run {
namespace {

using results::Row;
using results::Status;
using scenario::Point;
using scenario::Series;

/// Beyond --timeout, since a large job is slow to start.
constexpr double start_up_seconds = 300;

void append(Rows& rows, const Rows& more) { rows.insert(rows.end(), more.begin(), more.end()); }

/// Rank 0's walk through the plan.
class Director {
 public:
  Director(const Launch& launch, Crew& crew, Recorder& recorder)
      : launch_(launch),
        crew_(crew),
        recorder_(recorder),
        console_(launch, recorder.path().string()) {}

  ExitCode run() {
    for (const Series& series : launch_.plan.series) {
      console_.start_series(series);
      Rows rows;
      for (const Point& point : series.points) append(rows, settle(series, point, false));
      const int added = refine(series, rows);
      for (const Row& row : rows) statuses_.insert(row.status);
      console_.finish_series(series, std::move(rows), series.refine_budget - added);
    }
    recorder_.finish();
    console_.finish();
    if (statuses_.contains(Status::invalid)) return ExitCode::wrong_data;
    if (statuses_.contains(Status::ok)) return ExitCode::ok;
    if (statuses_.contains(Status::failed)) throw RunError("every point that could run has failed");
    throw InputError("nothing could run: every point was skipped");
  }

 private:
  /// A point's rows: from an earlier launch, or else made now and saved.
  Rows settle(const Series& series, const Point& point, bool refined) {
    Report report{blank_rows(launch_.columns, series, point.bytes)};
    const std::string id = point_id(report.rows.front());
    Rows earlier = recorder_.earlier.at(id);
    const bool done = !earlier.empty();
    if (!done && point.skipped) {
      for (Row& row : report.rows) {
        row.status = Status::skipped;
        row.note = *point.skipped;
      }
    } else if (!done) {
      measure(series, point, id, report);
    }
    console_.finish_point(series, !done && !point.skipped);
    if (done) return earlier;
    for (Row& row : report.rows) row.refined = refined;
    recorder_.write(report);
    return report.rows;
  }

  void measure(const Series& series, const Point& point, const std::string& id, Report& report) {
    const auto failure_of = [&](const Row& row) {
      return recorder_.journal ? recorder_.journal->failure(id, row.method) : std::nullopt;
    };
    Order order{static_cast<size_t>(&series - launch_.plan.series.data()), point.size, point.bytes};
    for (size_t i = 0; i < report.rows.size(); ++i) {
      if (failure_of(report.rows[i])) order.failed_methods |= std::uint64_t{1} << i;
    }
    if (!std::ranges::all_of(report.rows,
                             [&](const Row& row) { return failure_of(row).has_value(); })) {
      if (recorder_.journal) recorder_.journal->note_start(id);
      const bool links = series.team.kind == measure::TeamRequest::Kind::links;
      report = links ? measure_links(crew_, launch_, order) : crew_.order(order);
    }
    for (Row& row : report.rows) {
      if (const auto cause = failure_of(row)) {
        row.status = Status::failed;
        row.note = *cause;
      }
    }
  }

  /// Adds sizes where the winner changes or a time jumps. Returns how many it measured.
  int refine(const Series& series, Rows& rows) {
    if (series.refine_budget == 0 || series.team.kind == measure::TeamRequest::Kind::links)
      return 0;
    append(rows, recorder_.earlier.refinements(series));
    std::set<std::int64_t> sizes;
    for (const Row& row : rows) sizes.insert(row.bytes);
    const auto most = std::ssize(series.points) + series.refine_budget;

    std::set<std::int64_t> tried;
    int added = 0;
    while (std::ssize(sizes) < most) {
      const auto size = analysis::next_refinement(rows, tried);
      if (!size || !tried.insert(*size).second) break;
      const Point point = plan_point(series, size, launch_.conditions);
      if (point.skipped || !sizes.insert(point.bytes).second) continue;
      append(rows, settle(series, point, true));
      ++added;
    }
    return added;
  }

  const Launch& launch_;
  Crew& crew_;
  Recorder& recorder_;
  Console console_;
  std::set<Status> statuses_;
};

ExitCode report_error(const std::exception& error) {
  fmt::print(stderr, "mpibench: error: {}\n", error.what());
  return exit_code_for(error);
}

ExitCode direct(const Launch& launch, Crew& crew, const std::string& record) {
  std::optional<Recorder> recorder;
  ExitCode code = ExitCode::ok;
  try {
    recorder.emplace(launch, record);
  } catch (const std::exception& error) {
    code = report_error(error);
  }
  const bool has_journal = recorder && recorder->journal;
  measure::Watchdog::note_failures_in(
      launch.world.broadcast(has_journal ? recorder->journal->path().string() : ""));
  try {
    if (recorder) code = Director(launch, crew, *recorder).run();
  } catch (const std::exception& error) {
    code = report_error(error);
  }
  crew.dismiss(code);
  return code;
}

}  // namespace

ExitCode run_launch(const Options& options) {
  measure::Alarm alarm;  // outlives the session
  alarm.set(options.timeout + start_up_seconds, "MPI did not start");
  const mpi::Session session(options.thread_level);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  measure::Watchdog watchdog(options.timeout, rank == 0);
  const mpi::Harness world(MPI_COMM_WORLD);

  std::optional<Launch> launch;
  try {
    launch.emplace(options, world);
  } catch (const InputError& error) {
    return rank == 0 ? report_error(error) : ExitCode::bad_input;
  } catch (const std::exception& error) {
    measure::Watchdog::abort_job(error.what());
  }
  const std::string record = make_record(*launch);
  alarm.cancel();

  Crew crew(*launch, watchdog);
  if (rank != 0) measure::Watchdog::note_failures_in(world.broadcast(std::string()));
  const ExitCode code = rank == 0 ? direct(*launch, crew, record) : crew.obey();
  alarm.set(options.timeout, "the results are saved, but MPI did not shut down");
  return code;
}

}  // namespace mpibench::run
