#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "run/journal.hpp"
#include "run/resume.hpp"
#include "run/rows.hpp"
#include "support/files.hpp"

namespace mpibench::run {

/// Rank 0's files: the CSV, its JSON manifest, the samples and the journal.
class OutputFiles {
 public:
  /// Opens everything, so that output that can't be written is found before measuring. Nothing
  /// that exists is touched until all checks have passed.
  OutputFiles(const LaunchContext& launch, const std::string& manifest);

  void write(const Rows& rows, const std::string& samples, const std::string& turns);
  void finish();

  const std::filesystem::path& path() const { return csv_->path(); }
  /// Absent if the output is no regular file.
  std::optional<Journal> journal;
  /// Empty without --resume.
  EarlierRows earlier;

 private:
  void write_manifest(const std::string& manifest, bool resume) const;

  FileLocks locks_;
  std::optional<OutputFile> csv_;
  std::optional<OutputFile> samples_, turns_;
};

}  // namespace mpibench::run
