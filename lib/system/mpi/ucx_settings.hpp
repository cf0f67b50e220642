#pragma once

#include <set>
#include <string>

namespace mpibench::mpi {

/// The variables that UCX reads, with their aliases. None if this process has not loaded UCX. It
/// loads all of UCX's transports, so call it only in a process that will not be timed.
std::set<std::string> ucx_setting_names();

}  // namespace mpibench::mpi
