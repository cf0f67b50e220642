#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace mpibench::tune {

/// Sizes in bytes, from `from` up to but not including `to`.
struct SizeRange {
  static constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max();

  std::int64_t from = 0, to = no_end;
  bool operator==(const SizeRange&) const = default;
};

/// The sizes that each of these measured sizes, in ascending order, speaks for: up to half way to
/// its neighbours on a logarithmic scale, and no further than a factor of 3.
std::vector<SizeRange> ranges_around(const std::vector<std::int64_t>& sizes);

/// Open MPI's file of rules, which choose a collective's algorithm by its ranks and size.
class Rules {
 public:
  struct Choice {
    /// 0 leaves it to the library.
    std::int64_t algorithm = 0, fan_out = 0, segment_size = 0;
    bool operator==(const Choice&) const = default;
  };

  Rules() = default;
  /// Throws InputError.
  explicit Rules(const std::string& text);

  /// Changes nothing for other numbers of ranks, or outside the range.
  void set(int collective, int ranks, SizeRange sizes, Choice choice);
  /// For all ranks and sizes, or only where the library would choose.
  void force(int collective, Choice choice, bool everywhere);
  Choice at(int collective, int ranks, std::int64_t size) const;

  std::string text() const;

 private:
  /// Each entry holds from its key up to the next. They start at 0 bytes and at one rank.
  using BySize = std::map<std::int64_t, Choice>;
  using ByRanks = std::map<std::int64_t, BySize>;

  ByRanks& of(int collective);

  std::map<int, ByRanks> collectives_;
};

}  // namespace mpibench::tune
