#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace mpibench::system {

/// This node's cores and caches, and where on them this process may run, as hwloc finds them.
struct Processors {
  /// The operating system's numbers of the allowed hardware threads, as in "0-3,8".
  std::string allowed_cpus;
  /// For each core, whether any of its hardware threads is allowed.
  std::vector<bool> allowed_cores;
  std::int64_t last_level_cache_bytes = 64 << 20;

  int count_allowed_cores() const {
    return static_cast<int>(std::ranges::count(allowed_cores, true));
  }
};

/// Read at the first call. Throws RunError.
const Processors& processors();

}  // namespace mpibench::system
