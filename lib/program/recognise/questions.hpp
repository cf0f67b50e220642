#pragma once

#include "program/recognise/ends.hpp"
#include "program/recognise/exchanges.hpp"
#include "program/recognise/shapes.hpp"

namespace mpibench::recognise {

/// The point of a benchmark that stands for some recorded operations.
struct Question {
  std::string experiment;
  /// The one that the program uses comes first.
  std::vector<std::string> methods;
  /// Lines of TOML.
  std::vector<std::string> keys;
  std::optional<std::int64_t> size;
  /// "one way" or "both ways", between two ranks.
  std::string direction;
  /// How many of the benchmark's operations the program did, summed over the ranks that took part.
  double operations = 0;
  /// Says how the benchmark differs from what the program does, if it does.
  std::string remark = {};
  /// Whether it differs so much that its times say little about the program's.
  bool is_stand_in = false;
  /// What to tell someone who is advised to change the method.
  std::string advice = {};
};

/// `call` is the entry's, and `ranks` the program's. Throws InputError, with the cause, if no
/// experiment has these operations.
Question question_for(const Joined& entry, const std::string& call, bool pickles, int ranks,
                      Shapes& shapes);
Question question_for(const WholeExchange& whole, const std::string& call, Shapes& shapes);

}  // namespace mpibench::recognise
