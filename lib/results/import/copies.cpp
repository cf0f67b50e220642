#include "results/import/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mpibench::results::import {
namespace {

/// A whole output of osu_latency has over 20.
constexpr int digits_beyond_chance = 16;

/// Of each row's time or rate, the digits after the first two, in which honest launches differ.
/// Times that stay level from size to size count once.
int telling_digits(const Listing& listing) {
  std::set<double> figures;
  for (const Reading& reading : listing.readings) {
    for (const auto& [label, value] : reading.figures) {
      const bool is_measured = label.ends_with("(us)") || label.ends_with("[usec]") ||
                               label.find("mb") != label.npos || label == "time";
      if (!is_measured || value <= 0) continue;
      figures.insert(value);
      break;
    }
  }
  int digits = 0;
  for (const double figure : figures)
    digits += std::clamp(static_cast<int>(std::log10(100 * figure)) - 1, 0, 3);
  return digits;
}

std::string content_of(const Listing& listing) {
  std::string content = listing.test + listing.fact("method") + listing.fact("window");
  for (const Reading& reading : listing.readings) {
    for (const auto& figure : reading.figures) content += fmt::format(" {}", figure.second);
  }
  return content;
}

}  // namespace

void Copies::remove_from(std::vector<Listing>& listings, const std::string& file,
                         Remarks& remarks) {
  const auto place_of = [&](const Listing& listing) {
    return fmt::format("{}:{}", file, listing.line);
  };
  std::vector<std::string> originals;
  int digits = 0;
  bool all_repeat = true;
  for (const Listing& listing : listings) {
    originals.emplace_back();
    if (listing.readings.empty()) continue;
    const auto [first, added] = places_.try_emplace(content_of(listing), place_of(listing));
    if (!added) originals.back() = first->second;
    all_repeat = all_repeat && !added;
    digits += telling_digits(listing);
  }
  std::vector<Listing> kept;
  for (size_t i = 0; i < listings.size(); ++i) {
    const std::string place = place_of(listings[i]),
                      likeness = "has the same figures as " + originals[i];
    if (!originals[i].empty() &&
        (all_repeat ? digits : telling_digits(listings[i])) >= digits_beyond_chance) {
      remarks.add(place, likeness + ", so it is a copy and was not counted again", "copy");
      continue;
    }
    if (!originals[i].empty() && all_repeat)
      remarks.add(place, likeness + ", but too few to rule out chance, so both count", "twin");
    kept.push_back(std::move(listings[i]));
  }
  listings = std::move(kept);
}

}  // namespace mpibench::results::import
