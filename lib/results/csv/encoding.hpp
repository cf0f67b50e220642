#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mpibench::results::csv {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

/// The text as UTF-8 if it starts with UTF-16's byte order mark, as PowerShell's output does.
std::optional<std::string> from_utf16(std::string_view text);
/// Leaves UTF-8 as it is, and takes anything else for Windows-1252, in which Excel saves CSV.
std::string valid_utf8(std::string_view text);

}  // namespace mpibench::results::csv
