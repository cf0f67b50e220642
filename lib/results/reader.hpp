#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "results/row.hpp"

namespace mpibench::results {

/// In bytes: about three million rows.
constexpr std::int64_t largest_file = std::int64_t{1} << 30;

using RowHandler = std::function<void(const Row&)>;
/// Takes a one-line warning, such as that of a last line cut off.
using WarningHandler = std::function<void(const std::string&)>;

/// Streams the rows of CSV text. `source` names it in errors, which are InputErrors.
void parse_rows(std::string_view text, const std::string& source, const RowHandler& handle,
                const WarningHandler& warn);

/// In order, without hidden files and subfolders.
std::vector<std::string> files_in(const std::string& folder);

/// Leaves out, with a warning, the named files that hold samples; with `others_too`, all that hold
/// no results. Folders stay.
std::vector<std::string> without_other_files(std::vector<std::string> paths, bool others_too,
                                             const WarningHandler& warn);

/// Calls `handle(file, text)` for each of these files, and for the result files in these folders.
void for_each_file(const std::vector<std::string>& paths,
                   const std::function<void(const std::string&, std::string_view)>& handle,
                   const WarningHandler& warn);

}  // namespace mpibench::results
