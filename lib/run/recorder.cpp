#include "run/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/csv_writer.hpp"
#include "results/reader.hpp"
#include "run/record.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

namespace fs = std::filesystem;
using Mode = OutputFile::Mode;

constexpr std::int64_t max_resumed_bytes = std::int64_t{4} << 30;

fs::path record_path(fs::path csv) { return csv.replace_extension(".json"); }

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool has_content(const fs::path& path) { return is_file(path) && fs::file_size(path) > 0; }

bool names_a_folder(const std::string& output) {
  std::error_code ignored;
  return output.empty() || output.ends_with('/') || fs::is_directory(output, ignored);
}

void check_paths(const Options& options) {
  const bool in_folder = names_a_folder(options.output);
  if (options.resume && in_folder) throw InputError("--resume: needs --output to name the CSV");
  std::vector<fs::path> paths;
  if (!in_folder) paths = {options.output, record_path(options.output)};
  if (!options.samples.empty()) paths.emplace_back(options.samples);
  const auto normal = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
  for (const fs::path& path : paths) {
    if (std::ranges::count(paths, normal(path), normal) > 1) {
      throw InputError(path.string() + ": the CSV, its JSON record and --samples need a file each");
    }
    if (!options.force && !options.resume && is_file(path)) {
      throw FileExists(path.string() + ": exists already; --force overwrites it");
    }
  }
}

/// The length of the text without a last line that was cut off.
size_t whole_lines(std::string_view text) {
  size_t length = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == '\n' && !quoted) length = i + 1;
  }
  return length;
}

}  // namespace

Recorder::Recorder(const Launch& launch, const std::string& record) {
  const Options& options = launch.options;
  check_paths(options);
  if (options.resume && has_content(options.output)) read_earlier_rows(options.output, launch);
  // A trial, so that --force doesn't empty the CSV for a run that then can't start.
  if (!options.samples.empty()) OutputFile(options.samples, Mode::append).close();

  const auto mode_for = [&](const fs::path& path) {
    if (options.force) return Mode::overwrite;
    std::error_code ignored;
    return options.resume || fs::is_other(path, ignored) ? Mode::append : Mode::create;
  };
  if (names_a_folder(options.output)) {
    open_in_folder(options.output.empty() ? "results" : options.output, launch);
  } else {
    csv_.emplace(options.output, mode_for(options.output));
  }
  if (!has_content(path())) csv_->write(results::csv_header());
  if (!options.samples.empty()) {
    samples_.emplace(options.samples, options.force ? Mode::overwrite : Mode::append);
    if (!has_content(options.samples)) samples_->write(samples_header());
  }
  if (is_file(path()) && !path().string().starts_with("/dev/")) {
    write_record(record, options.resume);
    journal.emplace(path().string() + ".journal", options.resume);
  }
}

void Recorder::open_in_folder(const fs::path& folder, const Launch& launch) {
  std::vector<std::string> scenarios;
  for (const scenario::Series& series : launch.plan.series) {
    if (scenarios.empty() || scenarios.back() != series.scenario)
      scenarios.push_back(series.scenario);
  }
  const std::string time = split(launch.columns.run_id, '-').front();
  const std::string stem = join(scenarios, "+").substr(0, 160) + '-' + time;
  // Creation is atomic, so jobs that start in the same second get a name each.
  for (int attempt = 1; !csv_; ++attempt) {
    try {
      csv_.emplace(folder / (stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".csv"),
                   Mode::create);
    } catch (const FileExists&) {
      continue;
    }
  }
}

void Recorder::read_earlier_rows(const fs::path& path, const Launch& launch) {
  std::string text = read_file(path, max_resumed_bytes);
  if (!text.starts_with(results::csv_header())) {
    throw InputError(path.string() + ": --resume needs the file as mpibench wrote it");
  }
  text.resize(whole_lines(text));
  const auto keep = [&](const results::Row& row) {
    if (row.world_ranks != launch.world.size()) {
      throw InputError(fmt::format("{}: --resume: it was measured on {}, and this launch has {}",
                                   path.string(), plural(row.world_ranks, "rank"),
                                   launch.world.size()));
    }
    if (std::ranges::count(launch.plan.series, row.scenario_hash,
                           &scenario::Series::scenario_hash) == 0) {
      throw InputError(
          fmt::format("{}: --resume: it was measured with a different scenario or "
                      "different --set flags ('{}', {})",
                      path.string(), printable(row.scenario), row.scenario_hash));
    }
    earlier_[point_id(row)].push_back(row);
  };
  results::parse_rows(text, path.string(), keep, [](const std::string&) {});
  fs::resize_file(path, text.size());
}

void Recorder::write_record(const std::string& record, bool resume) const {
  const fs::path json = record_path(path());
  const std::string text = resume && is_file(json)
                               ? add_resumed_record(read_file(json, max_resumed_bytes), record)
                               : record;
  OutputFile file(json, Mode::overwrite);
  file.write(text);
  file.close();
}

Rows Recorder::earlier_rows(const std::string& point) const {
  const auto found = earlier_.find(point);
  return found == earlier_.end() ? Rows{} : found->second;
}

Rows Recorder::earlier_refinements(const scenario::Series& series) const {
  Rows added;
  for (const auto& [point, rows] : earlier_) {
    const results::Row& row = rows.front();
    if (row.refined && point == point_id(blank_rows({}, series, row.bytes).front())) {
      added.insert(added.end(), rows.begin(), rows.end());
    }
  }
  return added;
}

void Recorder::write(const Report& report) {
  std::string lines;
  for (const results::Row& row : report.rows) lines += results::csv_row(row);
  csv_->write(lines);
  if (samples_) samples_->write(report.samples);
}

void Recorder::finish() {
  csv_->close();
  if (samples_) samples_->close();
  if (journal) journal->remove();
}

}  // namespace mpibench::run
