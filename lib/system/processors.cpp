#include "system/processors.hpp"

#include <hwloc.h>

#include <memory>

#include "support/error.hpp"

namespace mpibench::system {
namespace {

Processors read_processors() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw RunError("hwloc cannot start");
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  // So that ranks in different cgroups number the cores alike.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> allowed(hwloc_bitmap_alloc(),
                                                                          hwloc_bitmap_free);
  if (hwloc_topology_load(topology) != 0 ||
      hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw RunError("hwloc cannot read this node's processors");
  }

  Processors found;
  found.allowed_cpus.resize(hwloc_bitmap_list_snprintf(nullptr, 0, allowed.get()));
  hwloc_bitmap_list_snprintf(found.allowed_cpus.data(), found.allowed_cpus.size() + 1,
                             allowed.get());
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_depth(topology, depth, core));) {
    found.allowed_cores.push_back(hwloc_bitmap_intersects(core->cpuset, allowed.get()) != 0);
  }
  for (hwloc_obj_t part = hwloc_get_obj_by_depth(topology, depth, 0); part != nullptr;
       part = part->parent) {
    if (hwloc_obj_type_is_dcache(part->type) != 0 && part->attr->cache.size > 0) {
      found.last_level_cache_bytes = static_cast<std::int64_t>(part->attr->cache.size);
    }
  }
  return found;
}

}  // namespace

const Processors& processors() {
  static const Processors found = read_processors();
  return found;
}

}  // namespace mpibench::system
