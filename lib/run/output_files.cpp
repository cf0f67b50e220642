#include "run/output_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "results/csv_writer.hpp"
#include "results/turns.hpp"
#include "run/manifest.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

namespace fs = std::filesystem;
using Mode = OutputFile::Mode;

constexpr std::int64_t max_manifest_bytes = 1 << 30;

fs::path manifest_path(fs::path csv) {
  return lower(csv.extension().string()) == ".csv" ? csv.replace_extension(".json")
                                                   : csv += ".json";
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// A path that doesn't exist yet is a folder unless it has an extension: `openmpi-4.1.4` has none.
bool names_a_folder(const std::string& output) {
  std::error_code ignored;
  if (fs::exists(output, ignored)) return fs::is_directory(output, ignored);
  const std::string ending = fs::path(output).extension();
  return ending.size() < 2 || std::isalpha(static_cast<unsigned char>(ending[1])) == 0;
}

void check_paths(const Options& options) {
  const bool in_folder = names_a_folder(options.output);
  if (options.resume && in_folder)
    throw InputError("--resume: needs --output to name the CSV, as in --output run.csv");
  std::vector<fs::path> paths;
  if (!in_folder) paths = {options.output, manifest_path(options.output)};
  if (!options.samples.empty()) paths.emplace_back(options.samples);
  const auto normal = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
  for (const fs::path& path : paths) {
    if (std::ranges::count(paths, normal(path), normal) > 1) {
      throw InputError(path.string() +
                       ": the CSV, its JSON manifest and --samples must be three different files");
    }
    refuse_if_input(path);
    if (!options.force && !options.resume && is_file(path)) {
      throw FileExists(path.string() + ": exists already; --force overwrites it");
    }
  }
}

/// Only what an earlier launch wrote may be added to.
void check_companions(const Options& options) {
  const fs::path json = manifest_path(options.output);
  if (has_content(json) && !is_manifest(read_file(json, max_manifest_bytes))) {
    throw FileExists(json.string() + ": exists already, and is no manifest of a run");
  }
  if (has_content(json) && !has_content(options.output)) {
    throw FileExists(
        json.string() +
        ": is the manifest of an earlier run, whose CSV is not here; move it, or put the CSV back");
  }
  std::string header;
  if (has_content(options.samples) && std::getline(std::ifstream(options.samples), header) &&
      header + '\n' != samples_header()) {
    throw FileExists(options.samples + ": exists already, and holds no samples");
  }
}

/// A trial, so that --force doesn't empty the CSV for a run that then can't start.
void check_writable(const fs::path& path) {
  const bool existed = fs::exists(path);
  OutputFile(path, Mode::append).close();
  if (!existed) fs::remove(path);
}

}  // namespace

OutputFiles::OutputFiles(const LaunchContext& launch, const std::string& manifest) {
  const Options& options = launch.options;
  check_paths(options);
  if (options.resume) check_companions(options);
  if (!options.samples.empty()) check_writable(options.samples);
  if ((options.force || options.resume) && !names_a_folder(options.output) &&
      !fs::exists(options.output)) {
    OutputFile(options.output, Mode::append).close();  // so that there is something to lock
  }
  locks_.hold(options.output);
  locks_.hold(options.samples);

  const bool goes_on = options.resume && has_content(options.output);
  if (goes_on) earlier = EarlierRows(options.output, launch);
  if (goes_on) earlier.trim(options.output);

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
  locks_.hold(path());
  if (!has_content(path())) csv_->write(results::csv_header());
  if (!options.samples.empty()) {
    samples_.emplace(options.samples, options.force ? Mode::overwrite : Mode::append);
    locks_.hold(options.samples);
    if (!has_content(options.samples)) samples_->write(samples_header());
  }
  if (options.sides > 0) turns_.emplace(results::turns_path(path()), Mode::overwrite);
  if (is_file(path()) && !path().string().starts_with("/dev/")) {
    write_manifest(manifest, goes_on);
    journal.emplace(path().string() + ".journal", goes_on);
  }
}

void OutputFiles::open_in_folder(const fs::path& folder, const LaunchContext& launch) {
  std::vector<std::string> scenarios;
  for (const scenario::PlannedSeries& series : launch.plan.series) {
    if (scenarios.empty() || scenarios.back() != series.scenario)
      scenarios.push_back(series.scenario);
  }
  const std::string time = split(launch.columns.run_id, '-').front();
  const std::string stem = join(scenarios, "+").substr(0, 160) + '-' + time;
  // Creation is atomic, so jobs that start in the same second get a name each.
  for (int attempt = 1; !csv_; ++attempt) {
    const fs::path csv =
        folder / (stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".csv");
    try {
      if (!is_file(manifest_path(csv))) csv_.emplace(csv, Mode::create);
    } catch (const FileExists&) {
      continue;
    }
  }
}

void OutputFiles::write_manifest(const std::string& manifest, bool resume) const {
  const fs::path json = manifest_path(path());
  replace_file(json, resume && is_file(json)
                         ? add_resumed_manifest(read_file(json, max_manifest_bytes), manifest)
                         : manifest);
}

void OutputFiles::write(const Rows& rows, const std::string& samples, const std::string& turns) {
  std::string lines;
  for (const results::Row& row : rows) lines += results::csv_row(row);
  csv_->write(lines);
  if (samples_) samples_->write(samples);
  if (turns_) turns_->write(turns);
}

void OutputFiles::finish() {
  csv_->close();
  if (samples_) samples_->close();
  if (turns_) turns_->close();
  if (journal) journal->remove();
}

}  // namespace mpibench::run
