#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "results/dataset.hpp"

namespace mpibench::results {

/// Fills in each launch's `setting`. Launches of one system and library are kept apart by the
/// thread level and those of MPI's settings in which they differ while they measure the same point.
void tell_settings_apart(std::vector<Launch>& launches, const std::vector<Track>& tracks);

/// Whatever is recorded of these launches and is not the same for all of them.
Variations variations_among(const std::vector<Launch>& launches,
                            std::span<const std::uint32_t> some);

/// A setting that is not the same in two groups of launches, with its values in each. A value is
/// empty where the setting was left alone.
struct Difference {
  std::string setting;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

/// The columns first, then the manifests' settings, and last those that the library showed.
std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after);

}  // namespace mpibench::results
