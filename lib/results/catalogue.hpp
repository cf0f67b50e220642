#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "mpibench/definition.hpp"
#include "results/params.hpp"

namespace mpibench::results {

/// An experiment's declaration, for the code that reads results. Its `parameters` include the keys
/// of [measure].
struct Declared : Definition {
  struct Method {
    std::string name;
    bool reference = false, new_layout = false;
    std::string idiom;
  };

  /// The baseline first.
  std::vector<Method> methods;
  /// The values that `params` leaves out, under dotted keys.
  Pairs defaults;
  /// Whether a command with these keys may also give `sizes`.
  std::function<bool(const Params&)> takes_sizes = [](const Params&) { return true; };
  /// Whether its points are measured by many pairs of hosts, each with its own row.
  bool measures_links = false;
  /// Whether those pairs all send at once, across the middle of the network.
  std::function<bool(const Params&)> is_bisection = [](const Params&) { return false; };

  /// The key of that name, or a blank Parameter if the experiment has none.
  const Parameter& key(const std::string& key_name) const;
  /// What the Definition's functions take: the row's keys, and the defaults of the others.
  Value values(const Params& params) const;
  /// Whether OSU has such a test, and gives only the mean over the ranks for it.
  bool is_osu_collective() const { return collective && standard; }
};

/// The experiments that this program knows.
struct Catalogue {
  std::map<std::string, Declared> experiments;
  /// Stands in for an experiment from someone else's driver: it has the keys that many share.
  Declared unknown = {};

  const Declared& of(const std::string& experiment) const;
  static const Catalogue& empty();
};

}  // namespace mpibench::results
