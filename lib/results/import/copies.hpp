#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "results/import/listing.hpp"
#include "results/import/remarks.hpp"

namespace mpibench::results::import {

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
