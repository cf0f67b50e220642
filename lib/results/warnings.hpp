#pragma once

#include <set>
#include <string_view>

#include "results/row.hpp"

namespace mpibench::results {

/// A reason why numbers mean little. Its code goes into the `warnings` column.
struct Warning {
  std::string_view code;
  std::string_view cause;
  std::string_view remedy;
};

namespace warnings {

inline constexpr Warning oversubscribed{
    "oversubscribed",
    "there are more ranks or threads than cores, so the times include waiting for a core",
    "use fewer, or "
    "give each rank more cores"};
inline constexpr Warning unbound{"unbound", "ranks may move between cores",
                                 "bind them, as with `mpirun --bind-to core`"};
inline constexpr Warning debug_build{"debug_build", "this build is unoptimised or instrumented",
                                     "use -DCMAKE_BUILD_TYPE=Release"};
inline constexpr Warning not_converged{
    "not_converged", "time ran out before the precision was reached", "raise `max_time`"};
inline constexpr Warning late_starts{"late_starts", "ranks kept missing the shared start",
                                     "use a quieter machine or `sync = barrier`"};

inline constexpr Warning disturbed{
    "disturbed", "another process is using the cores, so these times include waiting for a core",
    "stop that process, or measure on other nodes"};

/// No longer given, but older result files have it.
inline constexpr Warning partly_warm{
    "partly_warm", "the payload is too small a part of its buffers to leave the cache",
    "measure it again"};

inline constexpr Warning state_changed{"state_changed",
                                       "the machine's own speed changed between two sizes, so the "
                                       "times have a step that the size did not cause",
                                       "compare only times at the same size, or launch again"};

inline constexpr Warning shared_device{"shared_device",
                                       "several ranks use one GPU, so their data never leaves it",
                                       "launch no more ranks on a node than it has GPUs"};

inline constexpr Warning no_cuda_ipc{"no_cuda_ipc",
                                     "Open MPI runs without its transport smcuda, so device "
                                     "pointers go through the host even within a node",
                                     "add smcuda to `--mca btl`, or leave that setting out"};

inline constexpr auto all = {oversubscribed, unbound,    debug_build, not_converged,
                             late_starts,    disturbed,  partly_warm, state_changed,
                             shared_device,  no_cuda_ipc};

}  // namespace warnings

/// Whether the ratios between a point's methods can still be trusted under this warning.
bool is_mild(std::string_view code);

/// The codes of a row's warnings that are not mild.
std::set<std::string> cautions_of(const Row& row);
bool has_warning(const Row& row, const Warning& warning);
void add_warning(Row& row, const Warning& warning);

}  // namespace mpibench::results
