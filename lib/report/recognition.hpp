#pragma once

#include <filesystem>

namespace mpibench::report {

/// Whether the file starts as one of our reports does, in any format. A report can be made again,
/// so it is the one kind of file that may be replaced unasked.
bool holds_report(const std::filesystem::path& path);

}  // namespace mpibench::report
