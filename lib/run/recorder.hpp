#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "run/crew.hpp"
#include "run/journal.hpp"
#include "support/files.hpp"

namespace mpibench::run {

/// Rank 0's files: the CSV, its JSON record, the samples and the journal.
class Recorder {
 public:
  /// Opens everything, so that output that can't be written is found before measuring. Nothing
  /// that exists is touched until all checks have passed.
  Recorder(const Launch& launch, const std::string& record);

  /// The rows that earlier launches left for a point, with --resume.
  Rows earlier_rows(const std::string& point) const;
  /// Those that they added to a series to find crossovers.
  Rows earlier_refinements(const scenario::Series& series) const;

  void write(const Report& report);
  void finish();

  const std::filesystem::path& path() const { return csv_->path(); }
  /// Absent if the output is no regular file.
  std::optional<Journal> journal;

 private:
  void open_in_folder(const std::filesystem::path& folder, const Launch& launch);
  void read_earlier_rows(const std::filesystem::path& path, const Launch& launch);
  void write_record(const std::string& record, bool resume) const;

  std::optional<OutputFile> csv_;
  std::optional<OutputFile> samples_;
  std::map<std::string, Rows> earlier_;
};

}  // namespace mpibench::run
