#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "results/row.hpp"

namespace mpibench::results {

/// What an experiment's declaration says, and rows may not.
struct Declared {
  struct Method {
    std::string name;
    bool reference = false, new_layout = false;
    std::string idiom;
  };

  struct Way {
    std::string words;
    std::vector<std::string> methods;
  };

  std::string question;
  /// What people have in mind when they ask it.
  std::vector<Way> ways;
  /// The baseline first.
  std::vector<Method> methods;
  /// The values that `params` leaves out.
  Pairs defaults;
  /// The keys for which a benchmark has to ask for that value, since they prefer another.
  std::vector<std::string> preferring;
  /// The keys that matter to one method alone, and that method.
  Pairs method_of_key;
  /// The `timed` column, from `params`.
  std::function<std::string(const Pairs&)> timed;
};

using Catalogue = std::map<std::string, Declared>;

}  // namespace mpibench::results
