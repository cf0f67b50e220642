#include "support/size_labels.hpp"

#include <iterator>

#include "support/units.hpp"

namespace mpibench {

SizeLabels::SizeLabels(std::initializer_list<std::int64_t> sizes) {
  for (const std::int64_t bytes : sizes) add(bytes);
}

void SizeLabels::add(std::int64_t bytes, std::int64_t asked) {
  shown_.try_emplace(bytes, bytes);
  if (asked > bytes) shown_[bytes] = asked;
}

std::string SizeLabels::operator()(std::int64_t bytes) const {
  const auto [from, after] = shown_.equal_range(bytes);
  // It must not seem to pass the next size.
  const auto shown = [&](auto entry) {
    const auto next = std::next(entry);
    return next != shown_.end() && next->first <= entry->second ? entry->first : entry->second;
  };
  std::string label = format_bytes(from == after ? bytes : shown(from));
  // "4 KiB" and "4.00 KiB" read alike too.
  const auto reads_alike = [&](auto other) {
    const std::string theirs = format_bytes(shown(other));
    return theirs.ends_with(label.substr(label.find(' '))) && std::stod(theirs) == std::stod(label);
  };
  const bool shared = (from != shown_.begin() && reads_alike(std::prev(from))) ||
                      (after != shown_.end() && reads_alike(after));
  return shared ? std::to_string(bytes) + " B" : label;
}

}  // namespace mpibench
