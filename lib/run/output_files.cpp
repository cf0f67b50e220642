#include "run/output_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "results/csv_writer.hpp"
#include "results/turns.hpp"
#include "run/manifest.hpp"
#include "run/output_paths.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

namespace fs = std::filesystem;
using Mode = OutputFile::Mode;

constexpr std::int64_t max_manifest_bytes = 1 << 30;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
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

std::string scenario_names(const scenario::Plan& plan) {
  std::vector<std::string> names;
  for (const scenario::PlannedSeries& series : plan.series) {
    if (names.empty() || names.back() != series.scenario) names.push_back(series.scenario);
  }
  return join(names, "+");
}

}  // namespace

OutputFiles::OutputFiles(const LaunchContext& launch, const std::string& manifest) {
  const Options& options = launch.options;
  check_paths(options);
  if (options.resume) check_companions(options);
  // A trial, so that --force doesn't empty the CSV for a run that then can't start.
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
    csv_.emplace(
        create_in_folder(options.output, scenario_names(launch.plan), launch.columns.run_id),
        Mode::append);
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
