#include "results/csv/encoding.hpp"

#include <algorithm>

namespace mpibench::results::csv {
namespace {

void append_utf8(std::string& text, char32_t code) {
  const int tail = static_cast<int>(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(tail == 0 ? code : (0xff80 >> tail) | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

/// The length of the UTF-8 character that starts the text, or 0 if none does.
size_t character_length(std::string_view text) {
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
  if (byte(0) < 0x80) return 1;
  const size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < length) return 0;
  char32_t code = byte(0) & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u32string_view from_0x80 = U"€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
  static_assert(from_0x80.size() == 0x20);
  return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

}  // namespace

std::optional<std::string> from_utf16(std::string_view text) {
  const bool little = text.starts_with("\xff\xfe");
  if (!little && !text.starts_with("\xfe\xff")) return std::nullopt;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<unsigned char>(text[little ? at + 1 : at]) << 8 |
           static_cast<unsigned char>(text[little ? at : at + 1]);
  };
  std::string result;
  for (size_t at = 2; at + 1 < text.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < text.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    append_utf8(result, code);
  }
  return result;
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const size_t length = character_length(text);
    if (length == 0) append_utf8(result, from_windows_1252(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace mpibench::results::csv
