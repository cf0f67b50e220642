#include "run/output_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::run {

namespace fs = std::filesystem;

fs::path manifest_path(fs::path csv) {
  return lower(csv.extension().string()) == ".csv" ? csv.replace_extension(".json")
                                                   : csv += ".json";
}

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
  std::error_code unreadable;
  for (const fs::path& path : paths) {
    if (std::ranges::count(paths, normal(path), normal) > 1) {
      throw InputError(path.string() +
                       ": the CSV, its JSON manifest and --samples must be three different files");
    }
    refuse_if_input(path);
    if (!options.force && !options.resume && fs::is_regular_file(path, unreadable)) {
      throw FileExists(path.string() + ": exists already; --force overwrites it");
    }
  }
}

void check_writable(const fs::path& path) {
  const bool existed = fs::exists(path);
  OutputFile(path, OutputFile::Mode::append).close();
  if (!existed) fs::remove(path);
}

fs::path create_in_folder(const fs::path& folder, const std::string& name,
                          const std::string& run_id) {
  std::string stem = name.substr(0, 160) + '-' + split(run_id, '-').front();
  std::ranges::replace(stem, '/', '_');
  // Creation is atomic, so jobs that start in the same second get a name each.
  for (int attempt = 1;; ++attempt) {
    fs::path csv = (folder.empty() ? "results" : folder) /
                   (stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".csv");
    try {
      if (std::error_code unreadable; fs::exists(manifest_path(csv), unreadable)) continue;
      OutputFile(csv, OutputFile::Mode::create).close();
      return csv;
    } catch (const FileExists&) {
      continue;
    }
  }
}

}  // namespace mpibench::run
