#pragma once

#include <string>
#include <string_view>

namespace mpibench {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_utf8(std::string_view bytes);

/// The text of an input, without its byte order mark. Throws InputError unless it is UTF-8.
std::string_view utf8_text(std::string_view bytes, const std::string& source);

/// With U+FFFD in place of each byte that is not UTF-8.
std::string as_utf8(std::string_view bytes);

}  // namespace mpibench
