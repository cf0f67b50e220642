#pragma once

#include <filesystem>
#include <string_view>

namespace mpibench::race {

/// Starts the note of a program's row, if the program could not keep to its turns.
constexpr std::string_view turns_not_kept = "could not keep to its turns: ";

/// Where the programs of a race learn how far the others are: a file for each side, in the race's
/// folder. Each is opened anew at every look, so that a network file system shows its changes.
class Meeting {
 public:
  enum class Stage : char { launched = '0', started, finished };

  Meeting(const std::filesystem::path& race_folder, size_t sides)
      : folder_(race_folder / ".turns"), sides_(sides) {}

  void open() const;
  void close() const;

  void reach(size_t turn, Stage stage) const;
  /// Once the meeting is closed, every side counts as finished.
  Stage stage_of(size_t turn) const;
  size_t count_at_least(Stage stage) const;
  /// Sleeps until every side has come so far, or the seconds have passed.
  void await(Stage stage, double seconds) const;

 private:
  std::filesystem::path folder_;
  size_t sides_;
};

}  // namespace mpibench::race
