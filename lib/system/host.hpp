#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What the operating system says about this node.
namespace mpibench::system {

std::string host_name();
/// The cluster's name where a scheduler gives it, and else the host's.
std::string system_name();

struct Job {
  std::string id, partition;
};
/// The batch job that this process belongs to, if any.
std::optional<Job> scheduler_job();

std::string cpu_model();
std::string kernel_version();
std::string clock_source();

/// The memory that can still be had: the node's, or less where a cgroup limits it. `root` is the
/// folder that holds proc and sys.
std::int64_t available_memory(const std::filesystem::path& root = "/");

}  // namespace mpibench::system
