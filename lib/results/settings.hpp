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

/// A setting that was given, and did nothing.
struct IdleSetting {
  /// "name=value".
  std::string setting;
  std::string cause;
};

/// Those of `own` that the launches of `others` were not given.
std::vector<IdleSetting> idle_only_in(std::span<const Launch> own, std::span<const Launch> others);

}  // namespace mpibench::results
