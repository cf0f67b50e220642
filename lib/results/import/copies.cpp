#include "results/import/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "results/import/figures.hpp"

namespace mpibench::results::import {
namespace {

/// A whole output of osu_latency has over 20.
constexpr int digits_beyond_chance = 16;

/// The digits after the first two, in which honest launches differ.
int telling_digits(const std::set<double>& figures) {
  int digits = 0;
  for (const double figure : figures) {
    if (figure > 0) digits += std::clamp(static_cast<int>(std::log10(100 * figure)) - 1, 0, 3);
  }
  return digits;
}

int telling_digits(const Listing& listing) {
  std::set<double> figures;
  for (const Reading& reading : listing.readings) figures.insert(printed_figure(reading));
  return telling_digits(figures);
}

std::string content_of(const Listing& listing) {
  std::string content = listing.test + listing.fact("method") + listing.fact("window");
  for (const Reading& reading : listing.readings) {
    for (const auto& figure : reading.figures) content += fmt::format(" {}", figure.second);
  }
  return content;
}

}  // namespace

bool rule_out_chance(const std::set<double>& figures) {
  return telling_digits(figures) >= digits_beyond_chance;
}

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
