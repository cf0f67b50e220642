#pragma once

#include "analysis/tuning.hpp"
#include "tune/benchmarks.hpp"

// What is worth trying: the table's settings that this library has, and that these rows touch. Each
// function may launch to find that out, and notes in `tuning` what it leaves out.
namespace mpibench::tune {

/// The library's defaults, if the environment departs from them, and each value of each setting.
std::vector<Candidate> settings_to_try(Launcher& launcher, const std::vector<Benchmarks::Row>& rows,
                                       analysis::Tuning& tuning);

std::vector<AlgorithmChoice> algorithms_to_try(Launcher& launcher,
                                               const std::vector<Benchmarks::Row>& rows,
                                               analysis::Tuning& tuning);

/// One --try: a variable, and its values.
struct OwnSetting {
  /// From "NAME=a,b,c". Throws InputError.
  explicit OwnSetting(const std::string& text);

  std::string name;
  std::vector<std::string> values;
};
std::vector<Candidate> candidates_for(const std::vector<OwnSetting>& settings,
                                      const Facts& baseline);

}  // namespace mpibench::tune
