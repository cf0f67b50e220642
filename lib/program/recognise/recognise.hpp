#pragma once

#include "program/recognise/questions.hpp"

namespace mpibench::recognise {

/// The points of one pattern that differ only in size.
struct Benchmark {
  std::string name;
  Question question;
  std::vector<std::int64_t> sizes;
  /// Where it was first found. It also stands for other sites that do the same.
  std::string site, call;
  /// The calls of all those, on all ranks.
  std::int64_t calls = 0;
};

struct Recognised {
  /// Without the names of the system and the library.
  profile::ProgramProfile profile;
  std::vector<Benchmark> benchmarks;
  /// The text of each file of indices that the benchmarks refer to, by its name.
  std::map<std::string, std::string> files;
};

/// Finds the patterns, and the benchmarks that stand for nearly all of their time. Each has passed
/// the scenario's checks.
Recognised recognise(const profile::Recording& recording, const std::string& stem);

}  // namespace mpibench::recognise
