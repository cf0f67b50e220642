#pragma once

#include <string>
#include <vector>

#include "run/launch.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::run {

/// What a reader needs to repeat the launch, as JSON. Collective; only rank 0 gets the text.
std::string make_manifest(const LaunchContext& launch,
                          const std::optional<mpi::LibrarySettings>& library);

struct RankPlace {
  std::string host, cpus, device = {};
};
/// The same, from what one process knows.
std::string manifest_of(const results::Row& columns, const Options& options,
                        const std::vector<RankPlace>& places,
                        const std::optional<mpi::LibrarySettings>& library,
                        const scenario::Plan& plan);

bool is_manifest(const std::string& text);
/// An earlier launch's manifest, with this one added under "resumed".
std::string add_resumed_manifest(const std::string& earlier, const std::string& manifest);

}  // namespace mpibench::run
