#include "program/timing/timekeeper.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <cmath>
#include <utility>

#include "program/preload/inside.hpp"
#include "program/preload/start.hpp"
#include "program/timing/program_row.hpp"
#include "race/meeting.hpp"
#include "results/csv_writer.hpp"
#include "results/reader.hpp"
#include "results/turns.hpp"
#include "run/launch.hpp"
#include "run/manifest.hpp"
#include "run/output_paths.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/mpi/session.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::timing {
namespace {

namespace fs = std::filesystem;
using preload::RankTime;
using preload::TimerMessage;
using Stage = race::Meeting::Stage;

bool receive(int channel, void* data, size_t size) {
  return ::recv(channel, data, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

void tell_failure(const fs::path& csv, const std::string& cause) {
  tell(fmt::format("mpibench: error: no time in {}: {}", csv.string(), cause));
}

class Timekeeper {
 public:
  Timekeeper(int channel, const Options& options) : channel_(channel), options_(options) {}

  void listen(bool may_be_first) {
    bool has_started = false, has_exited = false;
    while (receive(channel_, &message_, sizeof message_)) {
      if (std::exchange(has_started, true) && message_.event == TimerMessage::Event::started)
        return refuse_second_program();
      has_exited |= message_.event == TimerMessage::Event::exited;
      handle();
      preload::send_all(channel_, {reinterpret_cast<const char*>(&message_), sizeof message_});
    }
    if (!has_started && may_be_first) {
      row_.note = fmt::format("the program {}", preload::never_heard);
      save();
    } else if (is_timed_ && !has_exited) {
      fail_afterwards("was killed");
    }
    if (csv_.empty()) return;
    meet(Stage::finished, 0);
    if (!is_timed_) tell_failure(csv_, row_.note);
  }

 private:
  void handle() {
    using enum TimerMessage::Event;
    const bool is_first = message_.rank == 0;
    if (message_.event == started && is_first) note_start();
    if (message_.event == finished) meet(Stage::finished, HUGE_VAL);
    if (message_.event == timed && is_first) note_times();
    is_timed_ |= message_.event == timed;
    // A program may end MPI while it exits, so these two come in either order.
    if (is_timed_ && message_.exit_status != 0)
      fail_afterwards(fmt::format("exited with {}", message_.exit_status));
  }

  void refuse_second_program() {
    if (csv_.empty()) return;
    row_ = as_failed(row_, "the command started several MPI programs, and `time` takes one");
    save();
    tell_failure(csv_, row_.note);
  }

  void note_start() {
    row_.ranks = row_.world_ranks = message_.ranks;
    row_.thread_level = mpi::thread_level_name(message_.thread_level);
    row_.note = "the program ended before MPI_Finalize";
    save();
    fs::absolute(csv_).string().copy(message_.results.data(), message_.results.size() - 1);
    mpi_settings_ = probe_.read(message_.closed_components.data());
    meet(Stage::started, options_.request_of_race.patience);
  }

  void note_times() {
    std::vector<RankTime> times(message_.ranks);
    if (!receive(channel_, times.data(), times.size() * sizeof(RankTime))) return;
    const size_t sides = options_.request_of_race.sides;
    fill_times(row_, times, sides);
    save();
    replace_file(run::manifest_path(csv_),
                 run::manifest_of(row_, options_, places_of(times), mpi_settings_, {}));
    if (sides > 0) {
      replace_file(results::turns_path(csv_),
                   row_.ok() ? results::turn_line(row_, {*row_.median_us}) : "");
    }
    if (!row_.ok()) {
      tell_failure(csv_, row_.note);
    } else if (!options_.quiet) {
      tell(fmt::format("mpibench: {} took {} on {}; wrote {}", options_.program,
                       format_time(*row_.median_us), plural(row_.ranks, "rank"), csv_.string()));
    }
  }

  /// On any rank whose host sees the file.
  void fail_afterwards(const std::string& how) const {
    const std::string csv = message_.results.data();
    if (!has_content(csv)) return;
    const auto replace = [&](const results::Row& row) {
      if (!row.ok()) return;
      const std::string cause = fmt::format("rank {} {} after MPI_Finalize", message_.rank, how);
      replace_file(csv, results::csv_header() + results::csv_row(as_failed(row, cause)));
      tell_failure(csv, cause);
    };
    results::parse_rows(read_file(csv, results::largest_file), csv, replace, [](const auto&) {});
  }

  void meet(Stage stage, double patience) const {
    const race::Request& request = options_.request_of_race;
    if (!request.turn) return;
    const race::Meeting meeting(fs::path(request.output).parent_path().parent_path(),
                                request.sides);
    meeting.reach(*request.turn, stage);
    meeting.await(stage, patience);
  }

  void save() {
    if (csv_.empty()) csv_ = claim_file();
    replace_file(csv_, results::csv_header() + results::csv_row(row_));
  }

  fs::path claim_file() const {
    fs::path output = options_.output;
    if (run::names_a_folder(output))
      return run::create_in_folder(output, options_.name, row_.run_id);
    if (options_.force) return output;
    try {
      if (!fs::exists(run::manifest_path(output))) {
        OutputFile(output, OutputFile::Mode::create).close();
        return output;
      }
    } catch (const FileExists&) {
      tell("mpibench: warning: " + options_.output + ": has appeared, and is left as it is");
    }
    return run::create_in_folder(fs::absolute(output).parent_path(), output.stem(), row_.run_id);
  }

  int channel_;
  const Options& options_;
  /// It works while MPI starts, and is done before the time begins.
  mpi::SettingsProbe probe_;
  std::optional<mpi::LibrarySettings> mpi_settings_;
  TimerMessage message_;
  results::Row row_ = blank_row(run::new_launch(options_), options_.name);
  /// Empty on later ranks.
  fs::path csv_;
  bool is_timed_ = false;
};

}  // namespace

void keep_time(int channel, const Options& options, bool may_be_first) {
  try {
    Timekeeper(channel, options).listen(may_be_first);
  } catch (const std::exception& error) {
    tell(std::string("mpibench: error: the program's time is not saved: ") + error.what());
  }
}

}  // namespace mpibench::timing
