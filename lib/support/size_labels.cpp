#include "support/size_labels.hpp"

#include <iterator>

#include "support/units.hpp"

namespace mpibench {

std::string SizeLabels::operator()(std::int64_t bytes) const {
  std::string label = format_bytes(bytes);
  // "4 KiB" and "4.00 KiB" read alike too.
  const auto reads_alike = [&](std::int64_t other) {
    const std::string theirs = format_bytes(other);
    return theirs.ends_with(label.substr(label.find(' '))) && std::stod(theirs) == std::stod(label);
  };
  const auto [from, after] = sizes_.equal_range(bytes);
  const bool shared = (from != sizes_.begin() && reads_alike(*std::prev(from))) ||
                      (after != sizes_.end() && reads_alike(*after));
  return shared ? std::to_string(bytes) + " B" : label;
}

}  // namespace mpibench
