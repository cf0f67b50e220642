#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "race/process.hpp"
#include "race/request.hpp"
#include "results/row.hpp"
#include "support/error.hpp"

namespace mpibench::race {

// What `ab` and `race` share: launch commands, and the folder that their results go to.

namespace fs = std::filesystem;

constexpr std::int64_t most_launches = 9999;

struct Side {
  std::string name;
  std::string command;

  /// Whether the command has the form `... mpibench time ... -- PROGRAM`.
  bool runs_program() const;
};

/// Throws InputError if the command is empty or has --output. `flag` and `adder` go in the message.
void check_command(const Side& side, const std::string& flag, const std::string& adder);
/// Throws InputError unless all sides run programs, or none does.
void check_alike(const std::vector<Side>& sides);
/// Throws InputError if two sides would run their programs in one folder, where they could spoil
/// each other's files. It launches each side to ask, and `time` then answers without running the
/// program.
void check_folders_differ(const std::vector<Side>& sides, const fs::path& results, double timeout);
/// Returns the folder `given`, or a new one in results/, with an empty subfolder for each side.
fs::path prepare_folder(const std::string& given, const std::string& prefix,
                        const std::vector<Side>& sides);

/// One launch of a side.
struct Attempt {
  Attempt(const Side& whose, const fs::path& results, size_t nth, Request request = {});

  /// The note of a row with this status, if it has one. A launcher may not pass on an exit code.
  std::optional<std::string> note_of(results::Status status) const;
  bool holds_wrong_data() const { return note_of(results::Status::invalid).has_value(); }
  /// Says on standard error what happened, with the end of the output if that may help.
  void report(const std::string& cause, bool with_output = true) const;
  /// Renames its results, so that no command reads them with the folder.
  void set_aside() const;
  /// Removes what an earlier try has left.
  void clear() const;
  /// Runs it by itself, and reports a failure.
  ExitCode run_alone() const;

  std::string side;
  size_t number;
  fs::path folder, csv, log;
  /// What messages show, which has no secrets, and what the shell gets.
  std::string command, script;
  bool runs_program;
};

/// The last lines of a log, for a message.
std::string end_of(const fs::path& log);

/// "launch 3 of 20: baseline, about 7 s left", on standard error.
class Progress {
 public:
  Progress(std::string unit, size_t total, bool quiet, size_t done_before = 0)
      : unit_(std::move(unit)), total_(total), done_before_(done_before), quiet_(quiet) {}
  void show(size_t done, const std::string& detail) const;

 private:
  std::string unit_;
  size_t total_, done_before_;
  bool quiet_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace mpibench::race
