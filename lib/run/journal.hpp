#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/files.hpp"

namespace mpibench::run {

/// What --resume needs and the CSV can't hold: which point was under way when a launch ended, and
/// why, if any rank could tell. It is removed when a run completes.
class Journal {
 public:
  /// Starts an empty journal, or goes on with the one that is there.
  Journal(const std::filesystem::path& path, bool resume);

  void note_start(const std::string& point);
  /// Takes the start back: what goes wrong from here on, such as a full disk, is not the point's
  /// fault.
  void note_end() const;
  /// Why this method should not be tried again at this point, if it should not.
  std::optional<std::string> failure(const std::string& point, const std::string& method) const;
  void remove();

  const std::filesystem::path& path() const { return file_.path(); }

 private:
  struct History {
    int unexplained_ends = 0;
    bool awaits_explanation = false;
    /// By method, or under "" where no method was running.
    std::map<std::string, std::string> causes;
  };

  OutputFile file_;
  std::uintmax_t size_before_start_ = 0;
  std::map<std::string, History> earlier_;
};

}  // namespace mpibench::run
