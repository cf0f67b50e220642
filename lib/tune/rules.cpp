#include "tune/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::tune {
namespace {

template <class Map>
typename Map::mapped_type in_force_at(const Map& map, std::int64_t key) {
  return std::prev(map.upper_bound(key))->second;
}

/// Leaves out each entry that repeats the one before it.
template <class Map>
Map without_repeats(const Map& map) {
  Map rest;
  for (const auto& [key, value] : map) {
    if (rest.empty() || rest.rbegin()->second != value) rest.emplace(key, value);
  }
  return rest;
}

}  // namespace

std::vector<SizeRange> ranges_around(const std::vector<std::int64_t>& sizes) {
  constexpr std::int64_t reach = 3, one_number = 8;
  std::vector<SizeRange> ranges;
  for (const std::int64_t size : sizes) {
    SizeRange range{size <= one_number ? 0 : size / reach, std::max(size * reach, size + 1)};
    if (!ranges.empty() && ranges.back().to > range.from) {
      const std::int64_t last = sizes[ranges.size() - 1];
      const std::int64_t middle = std::llround(std::sqrt(static_cast<double>(last) * size));
      range.from = ranges.back().to = std::clamp(middle, last + 1, size);
    }
    ranges.push_back(range);
  }
  return ranges;
}

Rules::Rules(const std::string& text) {
  std::stringstream words;
  for (const std::string& line : split(text, '\n')) words << line.substr(0, line.find('#')) << ' ';
  const auto next = [&] {
    std::int64_t number = 0;
    if (!(words >> number) || number < 0) throw InputError("it is not a plain list of numbers");
    return number;
  };
  if (trim(words.str()).empty()) return;
  for (std::int64_t collectives = next(); collectives > 0; --collectives) {
    ByRanks& by_ranks = of(static_cast<int>(next()));
    for (std::int64_t block = 0, blocks = next(); block < blocks; ++block) {
      const std::int64_t ranks = next();
      BySize by_size;
      for (std::int64_t rules = next(); rules > 0; --rules) {
        const std::int64_t size = next();
        if (by_size.empty() && size != 0) throw InputError("a first rule is not for 0 bytes");
        by_size[size] = {next(), next(), next()};
      }
      by_size.try_emplace(0);
      // The first block also serves smaller communicators.
      by_ranks[block == 0 ? 1 : ranks] = by_size;
    }
  }
}

Rules::ByRanks& Rules::of(int collective) {
  return collectives_.try_emplace(collective, ByRanks{{1, BySize{{0, Choice()}}}}).first->second;
}

void Rules::set(int collective, int ranks, SizeRange sizes, Choice choice) {
  ByRanks& by_ranks = of(collective);
  by_ranks.emplace(ranks + 1, in_force_at(by_ranks, ranks + 1));
  BySize& by_size = by_ranks.emplace(ranks, in_force_at(by_ranks, ranks)).first->second;
  if (sizes.to != SizeRange::no_end) by_size.emplace(sizes.to, in_force_at(by_size, sizes.to));
  by_size.erase(by_size.lower_bound(sizes.from), by_size.lower_bound(sizes.to));
  by_size[sizes.from] = choice;
}

void Rules::force(int collective, Choice choice, bool everywhere) {
  for (auto& [ranks, by_size] : of(collective)) {
    for (auto& [size, own] : by_size) own = everywhere || own.algorithm == 0 ? choice : own;
  }
}

Rules::Choice Rules::at(int collective, int ranks, std::int64_t size) const {
  if (!collectives_.contains(collective)) return {};
  return in_force_at(in_force_at(collectives_.at(collective), ranks), size);
}

std::string Rules::text() const {
  std::string text = fmt::format("{} # collectives\n", collectives_.size());
  for (auto [collective, by_ranks] : collectives_) {
    for (auto& [ranks, by_size] : by_ranks) by_size = without_repeats(by_size);
    by_ranks = without_repeats(by_ranks);
    text += fmt::format("{} # the collective's number\n{} # sizes of communicator\n", collective,
                        by_ranks.size());
    for (const auto& [ranks, by_size] : by_ranks) {
      text += fmt::format(
          "  {} # from this many ranks on\n  {} # rules: from bytes, algorithm (0 is the library's "
          "choice), fan-out, segment size\n",
          ranks, by_size.size());
      for (const auto& [size, own] : by_size)
        text +=
            fmt::format("    {} {} {} {}\n", size, own.algorithm, own.fan_out, own.segment_size);
    }
  }
  return text;
}

}  // namespace mpibench::tune
