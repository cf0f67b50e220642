#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// What the operating system says about this node.
namespace mpibench::measure {

std::string host_name();
std::string cpu_model();
std::string kernel_version();
std::string clock_source();

/// The CPUs that this process may run on.
std::vector<int> allowed_cpus();
int online_cpus();

std::int64_t last_level_cache_bytes();
/// The memory that can still be had: the node's, or less where a cgroup limits it. `root` is the
/// folder that holds proc and sys.
std::int64_t available_memory(const std::filesystem::path& root = "/");

}  // namespace mpibench::measure
