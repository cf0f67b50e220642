#include "run/journal.hpp"

#include <fstream>
#include <utility>

#include "support/text.hpp"

namespace mpibench::run {

Journal::Journal(const std::filesystem::path& path, bool resume)
    : file_(std::filesystem::absolute(path),
            resume ? OutputFile::Mode::append : OutputFile::Mode::overwrite) {
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    const auto fields = split(line, '\t');
    if (fields.size() == 2 && fields[0] == "started") {
      ++earlier_[fields[1]].unexplained_ends;
      earlier_[fields[1]].awaits_explanation = true;
    } else if (fields.size() == 4 && fields[0] == "failed") {
      // The first rank to speak has the cause. Later ones suffer its effects.
      History& history = earlier_[fields[1]];
      if (!std::exchange(history.awaits_explanation, false)) continue;
      --history.unexplained_ends;
      history.causes.emplace(fields[2], fields[3]);
    }
  }
}

void Journal::note_start(const std::string& point) {
  std::error_code ignored;
  size_before_start_ = std::filesystem::file_size(path(), ignored);
  file_.write("started\t" + point + '\n');
}

void Journal::note_end() const {
  std::error_code ignored;
  std::filesystem::resize_file(path(), size_before_start_, ignored);
}

std::optional<std::string> Journal::failure(const std::string& point,
                                            const std::string& method) const {
  const auto found = earlier_.find(point);
  if (found == earlier_.end()) return std::nullopt;
  const History& history = found->second;
  for (const std::string& name : {method, std::string()}) {
    if (history.causes.contains(name)) return history.causes.at(name);
  }
  // Once may be the end of a batch job's time. Twice at one point is no coincidence.
  if (history.unexplained_ends >= 2) return "two launches were killed at this point";
  return std::nullopt;
}

void Journal::remove() {
  std::error_code ignored;
  std::filesystem::remove(path(), ignored);
}

}  // namespace mpibench::run
