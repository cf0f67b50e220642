#pragma once

#include <compare>
#include <string>

#include "results/row.hpp"

namespace mpibench::analysis {

/// Where launches were made. Only launches of one site are repeats of each other.
struct Site {
  std::string system;
  std::string library;

  std::strong_ordering operator<=>(const Site&) const = default;

  /// "cluster-a (Open MPI 4.1.4)".
  std::string label() const { return library.empty() ? system : system + " (" + library + ")"; }
};

inline Site site_of(const results::Row& row) { return {row.system, row.mpi_library}; }

}  // namespace mpibench::analysis
