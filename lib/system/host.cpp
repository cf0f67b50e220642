#include "system/host.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>

#include "support/text.hpp"

namespace mpibench::system {
namespace {

namespace fs = std::filesystem;
using std::int64_t;

/// What follows `label` on the first line that starts with it.
std::optional<std::string> labelled(const fs::path& file, std::string_view label = {}) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(label)) continue;
    return line.substr(std::min(line.find_first_not_of(" \t:", label.size()), line.size()));
  }
  return std::nullopt;
}

std::optional<int64_t> number_in(const fs::path& file, std::string_view label = {}) {
  const std::string text = labelled(file, label).value_or("");
  char* end = nullptr;
  const int64_t number = std::strtoll(text.c_str(), &end, 10);
  return end == text.c_str() ? std::nullopt : std::optional(number);
}

utsname system_names() {
  utsname names{};
  ::uname(&names);
  return names;
}

/// The room left in one cgroup, of version 2 or 1. Cached files give way, so they don't count.
std::optional<int64_t> room_in_cgroup(const fs::path& group) {
  auto limit = number_in(group / "memory.max");
  if (!limit) limit = number_in(group / "memory.limit_in_bytes");
  if (!limit) return std::nullopt;
  const fs::path statistics = group / "memory.stat";
  const auto used = number_in(statistics, "anon ");
  return *limit - used.value_or(number_in(statistics, "total_rss ").value_or(0));
}

}  // namespace

std::string host_name() { return system_names().nodename; }

std::string system_name() {
  // Slurm, LSF and Grid Engine.
  for (const char* variable : {"SLURM_CLUSTER_NAME", "LSB_EXEC_CLUSTER", "SGE_CLUSTER_NAME"}) {
    const char* name = std::getenv(variable);
    if (name != nullptr && *name != '\0') return name;
  }
  return host_name();
}

std::optional<Job> scheduler_job() {
  // Slurm, PBS and LSF.
  for (const auto& [id, partition] : {std::pair{"SLURM_JOB_ID", "SLURM_JOB_PARTITION"},
                                      {"PBS_JOBID", "PBS_QUEUE"},
                                      {"LSB_JOBID", "LSB_QUEUE"}}) {
    const char* name = std::getenv(partition);
    if (const char* number = std::getenv(id)) return Job{number, name != nullptr ? name : ""};
  }
  return std::nullopt;
}

std::string cpu_model() {
  return labelled("/proc/cpuinfo", "model name").value_or(system_names().machine);
}

std::string kernel_version() {
  const utsname names = system_names();
  return join({names.sysname, names.release, names.machine}, " ");
}

std::string clock_source() {
  return labelled("/sys/devices/system/clocksource/clocksource0/current_clocksource")
      .value_or("unknown");
}

int64_t available_memory(const fs::path& root) {
  const auto free_kib = number_in(root / "proc/meminfo", "MemAvailable");
  int64_t room = free_kib ? *free_kib << 10 : ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto parts = split(line, ':');  // hierarchy:controllers:path
    if (parts.size() < 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    // A batch system often limits a parent of the process's own group.
    for (fs::path group = fs::path(parts[2]).relative_path();; group = group.parent_path()) {
      room =
          std::min(room, room_in_cgroup(root / "sys/fs/cgroup" / parts[1] / group).value_or(room));
      if (group.empty()) break;
    }
  }
  return std::max<int64_t>(room, 0);
}

}  // namespace mpibench::system
