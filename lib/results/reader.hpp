#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "results/row.hpp"

namespace mpibench::results {

using RowHandler = std::function<void(const Row&)>;
/// Takes a one-line warning, such as that of a last line cut off.
using WarningHandler = std::function<void(const std::string&)>;

/// Streams the rows of CSV text. `source` names it in errors, which are InputErrors.
void parse_rows(std::string_view text, const std::string& source, const RowHandler& handle,
                const WarningHandler& warn);

/// The files of a folder that may hold results, by name. Subfolders are not searched.
std::vector<std::string> csv_files_in(const std::string& folder);

/// Streams the rows of files, and of the result files in folders. A launch given twice counts once.
void for_each_row(const std::vector<std::string>& paths, const RowHandler& handle,
                  const WarningHandler& warn);

std::vector<Row> read_rows(const std::vector<std::string>& paths, const WarningHandler& warn);

}  // namespace mpibench::results
