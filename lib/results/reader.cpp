#include "results/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "results/csv/encoding.hpp"
#include "results/csv/header.hpp"
#include "results/key_hash.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash_index.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t largest_file = std::int64_t{4} << 30;

/// Remembers rows by a hash of their launch and key, which takes a few bytes each.
class SeenRows {
 public:
  explicit SeenRows(const WarningHandler& warn) : warn_(warn) {}

  bool is_new(const Row& row, const std::string& source) {
    Launch& launch = launches_[row.run_id];
    const double median = row.median_us.value_or(0);
    const std::uint64_t key = key_hash(row);
    const double* first = launch.medians.find(key);
    if (first == nullptr) {
      launch.medians.add(key, median);
      return true;
    }
    // A copy that went through a spreadsheet may be rounded.
    if (std::abs(*first - median) > 0.01 * median && !std::exchange(launch.warned, true)) {
      warn_(fmt::format("{}: launch {} was read before with other times; the first ones count",
                        source, printable(row.run_id)));
    }
    return false;
  }

 private:
  struct Launch {
    HashIndex<double> medians;
    bool warned = false;
  };

  const WarningHandler& warn_;
  std::unordered_map<std::string, Launch> launches_;
};

bool holds_results(const std::string& file, std::string_view text, const WarningHandler& warn) {
  const std::optional<std::string> converted = csv::from_utf16(text);
  const auto header = csv::find_header(converted ? *converted : text);
  if (!header) warn(file + ": is not a result file, and was left out");
  return header && header->heads_results();
}

}  // namespace

std::vector<std::string> csv_files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string extension = lower(entry->path().extension().string());
    const bool hidden = entry->path().filename().string().starts_with('.');
    std::error_code dangling;
    if ((extension == ".csv" || extension == ".tsv") && !hidden && !entry->is_directory(dangling)) {
      files.push_back(entry->path().string());
    }
  }
  if (error) throw InputError(fmt::format("{}: cannot be read: {}", folder, error.message()));
  std::ranges::sort(files);
  return files;
}

void for_each_row(const std::vector<std::string>& paths, const RowHandler& handle,
                  const WarningHandler& warn) {
  SeenRows seen(warn);
  const auto parse = [&](const std::string& file, std::string_view text) {
    const auto handle_once = [&](const Row& row) {
      if (seen.is_new(row, file)) handle(row);
    };
    parse_rows(text, file, handle_once, warn);
  };
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      parse(path, read_file(path, largest_file));
      continue;
    }
    bool found = false;
    for (const std::string& file : csv_files_in(path)) {
      const std::string text = read_file(file, largest_file);
      if (!holds_results(file, text, warn)) continue;
      found = true;
      parse(file, text);
    }
    if (!found) throw InputError(path + ": holds no result files (subfolders are not searched)");
  }
}

std::vector<Row> read_rows(const std::vector<std::string>& paths, const WarningHandler& warn) {
  std::vector<Row> rows;
  for_each_row(
      paths, [&](const Row& row) { rows.push_back(row); }, warn);
  return rows;
}

}  // namespace mpibench::results
