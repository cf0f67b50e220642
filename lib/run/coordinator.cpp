#include "run/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/crossovers.hpp"
#include "analysis/jumps.hpp"
#include "analysis/links/links.hpp"
#include "results/warnings.hpp"
#include "run/console.hpp"
#include "run/manifest.hpp"
#include "run/output_files.hpp"
#include "run/point_runner.hpp"
#include "run/turns.hpp"
#include "support/terminal.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/session.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::run {
namespace {

using results::Row;
using results::Status;
using scenario::PlannedPoint;
using scenario::PlannedSeries;

/// Beyond --timeout, since a large job is slow to start.
constexpr double start_up_seconds = 300;

void append(Rows& rows, const Rows& more) { rows.insert(rows.end(), more.begin(), more.end()); }

/// Whether the size was rounded down by 10% at most, so that the size asked for can label it.
bool is_slightly_rounded(const PlannedPoint& point) {
  return point.size > point.bytes && *point.size - point.bytes <= *point.size / 10;
}

/// Rank 0's walk through the plan.
class Coordinator {
 public:
  Coordinator(const LaunchContext& launch, PointRunner& runner, OutputFiles& files)
      : launch_(launch), runner_(runner), files_(files), console_(launch, files.path().string()) {}

  /// Unless `only` is empty, it names the points to measure.
  ExitCode run(const std::set<std::string>& only) {
    for (const PlannedSeries& series : launch_.plan.series) {
      std::vector<PlannedPoint> points = series.points;
      std::erase_if(points, [&](const PlannedPoint& point) {
        return !only.empty() && !only.contains(point_id(blank_rows({}, series, point.bytes)[0]));
      });
      if (points.empty()) continue;
      console_.start_series(series);
      Rows rows;
      for (const PlannedPoint& point : points) append(rows, rows_for(series, point, false, rows));
      const int added = refine(series, rows);
      for (const Row& row : rows) statuses_.insert(row.status);
      if (first_note_.empty()) first_note_ = rows.front().note;
      console_.finish_series(series, std::move(rows), series.refine_budget - added);
    }
    files_.finish();
    console_.finish();
    if (statuses_.contains(Status::invalid)) return ExitCode::wrong_data;
    if (statuses_.contains(Status::ok)) return ExitCode::ok;
    if (statuses_.contains(Status::failed)) throw RunError("every point that could run has failed");
    if (!only.empty()) return ExitCode::ok;  // they are open on another side of a race
    throw InputError("nothing could run: every point was skipped; the first: " + first_note_);
  }

 private:
  /// A point's rows: from an earlier launch, or else made now and saved.
  Rows rows_for(const PlannedSeries& series, const PlannedPoint& point, bool refined,
                const Rows& so_far) {
    Rows rows = blank_rows(launch_.columns, series, point.bytes);
    const std::string id = point_id(rows.front());
    if (Rows earlier = files_.earlier.at(id); !earlier.empty()) {
      console_.finish_point(series, false);
      return earlier;
    }
    if (!point.skipped) rows = measure(series, point, id, std::move(rows));
    const auto first = std::ranges::find_if(so_far, &Row::ok);
    for (Row& row : rows) {
      row.refined = refined;
      row.resumes = resumes_;
      if (!refined && is_slightly_rounded(point)) row.asked_bytes = point.size;
      const bool comparable = first != so_far.end() && !system::has_many_teams(series.team);
      if (comparable && analysis::probes_differ(*first, row))
        add_warning(row, results::warnings::state_changed);
      if (point.skipped)
        std::tie(row.status, row.note) = std::pair(Status::skipped, *point.skipped);
    }
    console_.finish_point(series, !point.skipped);
    files_.write(rows, std::exchange(samples_, {}), std::exchange(turn_lines_, {}));
    return rows;
  }

  /// Leaves out the methods that ended an earlier launch here.
  Rows measure(const PlannedSeries& series, const PlannedPoint& point, const std::string& id,
               Rows rows) {
    Assignment assignment{static_cast<size_t>(&series - launch_.plan.series.data()), point.size,
                          point.bytes};
    std::map<std::string, std::string> causes;
    for (size_t i = 0; files_.journal && i < rows.size(); ++i) {
      if (const auto cause = files_.journal->failure(id, rows[i].method)) {
        causes[rows[i].method] = *cause;
        assignment.failed_methods |= std::uint64_t{1} << i;
      }
    }
    if (causes.size() < rows.size()) {
      if (files_.journal) files_.journal->note_start(id);
      rows = run_pairings(series, assignment);
      if (files_.journal) files_.journal->note_end();
    }
    for (Row& row : rows) {
      if (causes.contains(row.method))
        std::tie(row.status, row.note) = std::pair(Status::failed, causes[row.method]);
    }
    return rows;
  }

  /// Teams side by side may hold each other up, so one that looks slow measures again, alone.
  Rows run_pairings(const PlannedSeries& series, Assignment assignment) {
    Rows rows;
    std::vector<Assignment> alone;  // for each row
    for (const int pairing : pairings(series.team, launch_.topology.machine)) {
      assignment.pairing = pairing;
      for (const TeamResult& result : run_pairing(series, assignment)) {
        append(rows, rows_of(result, series, assignment));
        alone.resize(rows.size(), assignment);
        for (size_t i = rows.size() - series.methods.size(); i < rows.size(); ++i)
          alone[i].only_team = result.team;
      }
    }
    if (series.team.kind == TeamRequest::Kind::bisection || series.team.one_at_a_time ||
        teams_at_once(series.team, launch_.topology.machine) < 2)
      return rows;
    for (const size_t i : analysis::suspect_links(rows)) {
      rows[i] = rows_of(runner_.run_on_all(alone[i]).front(), series,
                        assignment)[i % series.methods.size()];
      if (rows[i].ok()) rows[i].note = analysis::note_measured_alone;
    }
    return rows;
  }

  std::vector<TeamResult> run_pairing(const PlannedSeries& series, Assignment assignment) {
    if (!series.team.one_at_a_time) return runner_.run_on_all(assignment);
    std::vector<TeamResult> results;
    for (const int team : teams_in(series.team, launch_.topology.machine, assignment.pairing)) {
      assignment.only_team = team;
      std::ranges::move(runner_.run_on_all(assignment), std::back_inserter(results));
    }
    return results;
  }

  Rows rows_of(const TeamResult& result, const PlannedSeries& series,
               const Assignment& assignment) {
    Rows rows = blank_rows(launch_.columns, series, assignment.bytes);
    fill_rows(rows, result, series);
    if (launch_.options.sides > 0) turn_lines_ += turn_lines(rows, result.measurement);
    if (!launch_.options.samples.empty()) samples_ += sample_lines(rows, result.measurement);
    return rows;
  }

  /// Adds sizes where the winner changes or a time jumps. Returns how many it measured.
  int refine(const PlannedSeries& series, Rows& rows) {
    // The sides of a race would each add other sizes.
    if (series.refine_budget == 0 || launch_.options.sides > 0) return 0;
    append(rows, files_.earlier.refinements(series));
    std::set<std::int64_t> sizes;
    for (const Row& row : rows) sizes.insert(row.bytes);
    const auto most = std::ssize(series.points) + series.refine_budget;

    std::set<std::int64_t> tried;
    int added = 0;
    while (std::ssize(sizes) < most) {
      const auto size = analysis::next_refinement(rows, tried);
      if (!size || !tried.insert(*size).second) break;
      const PlannedPoint point = plan_point(series, size, launch_.conditions);
      if (point.skipped || !sizes.insert(point.bytes).second) continue;
      append(rows, rows_for(series, point, true, rows));
      ++added;
    }
    return added;
  }

  const LaunchContext& launch_;
  PointRunner& runner_;
  OutputFiles& files_;
  Console console_;
  const std::string resumes_ = files_.earlier.first_run();
  std::set<Status> statuses_;
  std::string first_note_;
  /// The lines of --samples for the point under way.
  std::string samples_, turn_lines_;
};

ExitCode report_error(const std::exception& error) {
  tell(std::string("mpibench: error: ") + error.what());
  return exit_code_for(error);
}

ExitCode coordinate(const LaunchContext& launch, PointRunner& runner, const std::string& manifest,
                    const std::set<std::string>& only) {
  std::optional<OutputFiles> files;
  ExitCode code = ExitCode::ok;
  try {
    files.emplace(launch, manifest);
  } catch (const std::exception& error) {
    code = report_error(error);
  }
  const bool has_journal = files && files->journal;
  measure::Watchdog::note_failures_in(
      launch.world.broadcast(has_journal ? files->journal->path().string() : ""));
  try {
    if (files) code = Coordinator(launch, runner, *files).run(only);
  } catch (const std::exception& error) {
    code = report_error(error);
  }
  runner.stop_others(code);
  return code;
}

}  // namespace

ExitCode run_launch(const Options& options) {
  outlive_the_terminal();
  const mpi::SettingsProbe settings;  // forks, so it goes before MPI starts
  measure::Alarm alarm;               // outlives the session
  alarm.set(options.timeout + start_up_seconds, "MPI did not start");
  const EarlyChoices early = choose_early(
      options, system::Machine::even(std::max(mpi::size_from_launcher().value_or(2), 1), 1));
  if (early.opens_device) open_device(options);
  const mpi::Session session(early.thread_level);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  measure::Watchdog watchdog(options.timeout, rank == 0);
  const mpi::Harness world(MPI_COMM_WORLD);

  std::optional<LaunchContext> launch;
  try {
    launch.emplace(options, world, early);
  } catch (const InputError& error) {
    return rank == 0 ? report_error(error) : ExitCode::bad_input;
  } catch (const std::exception& error) {
    measure::Watchdog::abort_job(error.what());
  }
  const std::string manifest = make_manifest(*launch, settings.read(mpi::closed_components()));
  alarm.cancel();
  PointRunner runner(*launch, watchdog);
  const auto only = options.sides > 0 ? check_in(*launch) : std::set<std::string>();
  if (rank != 0) measure::Watchdog::note_failures_in(world.broadcast(std::string()));
  const ExitCode code = rank == 0 ? coordinate(*launch, runner, manifest, only) : runner.serve();
  if (options.sides > 0 && (code == ExitCode::ok || code == ExitCode::wrong_data))
    check_out(*launch);
  alarm.set(options.timeout, "the results are saved, but MPI did not shut down");
  return code;
}

}  // namespace mpibench::run
