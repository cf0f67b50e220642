#include "support/utf8.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "support/error.hpp"

namespace mpibench {
namespace {

/// Up to the first byte that is not UTF-8.
std::string_view valid_start(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (auto next = bytes.begin(); next != bytes.end();) {
    const auto character = next;
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end())))
      return {bytes.begin(), character};
  }
  return bytes;
}

}  // namespace

bool is_utf8(std::string_view bytes) { return valid_start(bytes).size() == bytes.size(); }

std::string_view utf8_text(std::string_view bytes, const std::string& source) {
  if (const std::string_view valid = valid_start(bytes); valid.size() < bytes.size()) {
    throw InputError(
        fmt::format("{}:{}: is not UTF-8 text; save it as UTF-8, or convert it with iconv", source,
                    std::ranges::count(valid, '\n') + 1));
  }
  return bytes.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (true) {
    const std::string_view valid = valid_start(bytes);
    text += valid;
    if (valid.size() == bytes.size()) return text;
    text += "\ufffd";
    bytes.remove_prefix(valid.size() + 1);
  }
}

}  // namespace mpibench
