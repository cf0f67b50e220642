#include "results/csv/encoding.hpp"

#include <iconv.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/error.hpp"

namespace mpibench::results::csv {
namespace {

/// Passes over the bytes that are no text in that encoding.
std::string to_utf8(std::string_view text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format("this system cannot read {}; save the file as UTF-8", encoding));
  }
  std::string result(3 * text.size(), '\0');
  char *in = const_cast<char*>(text.data()), *out = result.data();
  size_t unread = text.size(), room = result.size();
  // It stops early after bytes that it has passed over.
  for (size_t before = 0; unread > 0 && std::exchange(before, unread) != unread;) {
    iconv(converter, &in, &unread, &out, &room);
  }
  iconv_close(converter);
  result.resize(result.size() - room);
  return result;
}

}  // namespace

std::optional<std::string> from_utf16(std::string_view text) {
  if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return std::nullopt;
  return to_utf8(text, "UTF-16");
}

std::string valid_utf8(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  return ascii || to_utf8(text, "UTF-8") == text ? std::string(text) : to_utf8(text, "CP1252");
}

}  // namespace mpibench::results::csv
