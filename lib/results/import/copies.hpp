#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/import/listing.hpp"
#include "results/import/remarks.hpp"

namespace mpibench::results::import {

/// Whether two tables that share these printed figures have to be copies. Figures that stay level
/// from size to size count once.
bool rule_out_chance(const std::set<double>& figures);

/// Remembers the figures of every table, so that one that comes again counts once.
class Copies {
 public:
  /// Removes those of a file's tables that repeat earlier figures in more digits than chance
  /// explains. A file that repeats fewer is only named.
  void remove_from(std::vector<Listing>& listings, const std::string& file, Remarks& remarks);

 private:
  /// Where each table was first seen, by its title and figures.
  std::unordered_map<std::string, std::string> places_;
};

}  // namespace mpibench::results::import
