#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpibench::record {

/// The innermost lines of Python that this thread is in, or null. It takes the interpreter's lock,
/// so the caller must hold no other. The same lines always have the same address.
const std::vector<std::string>* python_lines();

/// Whether the bytes start and end as a pickle does. They may lie in a GPU's memory.
bool is_pickle(const void* buffer, std::int64_t bytes);

}  // namespace mpibench::record
