#include "results/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "results/csv/header.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/peers.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

namespace fs = std::filesystem;

bool holds_results(const std::string& file, std::string_view text, const WarningHandler& warn) {
  const auto header = csv::find_header(text);
  // UTF-16 may hide results, which must be refused and not left out.
  if (!header && text.find('\0') != std::string_view::npos) return true;
  if (!header)
    warn(file + ": " + import_hint(text).value_or("is not a result file, and was left out"));
  return header && header->heads_results();
}

bool is_csv(const std::string& file) {
  const std::string extension = lower(fs::path(file).extension().string());
  return extension == ".csv" || extension == ".tsv";
}

[[noreturn]] void refuse_folder(const std::string& folder) {
  constexpr std::uintmax_t largest_log = 4 << 20;
  for (const std::string& file : files_in(folder)) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored) || fs::file_size(file, ignored) > largest_log) continue;
    if (const auto hint = import_hint(read_file(file, largest_log)))
      throw InputError(file + ": " + *hint);
  }
  throw InputError(folder + ": holds no result files (subfolders are not searched)");
}

}  // namespace

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (std::error_code dangling; !hidden && !entry->is_directory(dangling))
      files.push_back(entry->path().string());
  }
  if (error) throw InputError(fmt::format("{}: cannot be read: {}", folder, error.message()));
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> without_other_files(std::vector<std::string> paths, bool others_too,
                                             const WarningHandler& warn) {
  std::erase_if(paths, [&](const std::string& path) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
    const std::string text = read_file(path, largest_file);
    const auto header = csv::find_header(text);
    if (!header || !header->has("time_us")) return others_too && !holds_results(path, text, warn);
    warn(path + ": holds samples, not results; it was left out");
    return true;
  });
  return paths;
}

void for_each_file(const std::vector<std::string>& paths,
                   const std::function<void(const std::string&, std::string_view)>& handle,
                   const WarningHandler& warn) {
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      note_input(path);
      handle(path, read_file(path, largest_file));
      continue;
    }
    bool found = false;
    for (const std::string& file : files_in(path)) {
      if (!is_csv(file)) continue;
      const std::string text = read_file(file, largest_file);
      if (!holds_results(file, text, warn)) continue;
      found = true;
      note_input(file);
      handle(file, text);
    }
    if (!found) refuse_folder(path);
  }
}

}  // namespace mpibench::results
