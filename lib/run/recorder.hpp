#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "run/crew.hpp"
#include "run/journal.hpp"
#include "run/resume.hpp"
#include "support/files.hpp"

namespace mpibench::run {

/// Rank 0's files: the CSV, its JSON record, the samples and the journal.
class Recorder {
 public:
  /// Opens everything, so that output that can't be written is found before measuring. Nothing
  /// that exists is touched until all checks have passed.
  Recorder(const Launch& launch, const std::string& record);

  void write(const Report& report);
  void finish();

  const std::filesystem::path& path() const { return csv_->path(); }
  /// Absent if the output is no regular file.
  std::optional<Journal> journal;
  /// Empty without --resume.
  EarlierRows earlier;

 private:
  void open_in_folder(const std::filesystem::path& folder, const Launch& launch);
  void write_record(const std::string& record, bool resume) const;

  std::optional<OutputFile> csv_;
  std::optional<OutputFile> samples_;
};

}  // namespace mpibench::run
