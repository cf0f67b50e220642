#pragma once

#include <string>

#include "race/request.hpp"
#include "run/options.hpp"

namespace mpibench::timing {

/// The experiment and the method of a program's row.
constexpr const char* program_name = "program";

struct Options : run::Options {
  /// The benchmark's name in the row.
  std::string name = program_name;
  /// As the user named it.
  std::string program;
  /// What `ab` or `race` asked for, if one of them made this launch.
  race::Request request_of_race;
};

/// Listens to the timer in one rank of a program, until that rank has ended. Rank 0's writes the
/// row. It says `failed` until the time is known, so that it is right whenever the job is killed.
/// `may_be_first` says whether to write one for a program that never tells its rank.
void keep_time(int channel, const Options& options, bool may_be_first);

}  // namespace mpibench::timing
