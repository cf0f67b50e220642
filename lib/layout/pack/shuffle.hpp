#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "layout/pattern.hpp"

namespace mpibench::layout {

/// How to pack strided items of short runs with byte shuffles. A period is as many items as fill
/// whole vectors when packed, and each of those vectors is put together from a few windows.
struct Shuffle {
  static constexpr int64_t width = 16;
  static constexpr int most_windows = 8;
  static constexpr std::uint8_t nothing = 0x80;

  /// `width` bytes of the user's buffer.
  struct Window {
    int64_t offset = 0;
    std::array<std::uint8_t, width> take;  // for each packed byte, one of the window's or nothing
  };

  int64_t items = 0;        // in a period
  int64_t spare_items = 0;  // that must follow a period, since its windows reach into them
  int windows = 0;          // for each vector
  std::vector<Window> plan;
};

/// Has no windows unless shuffles take at most half the loads of copying run by run.
Shuffle shuffle_for(const Pattern& strided);

}  // namespace mpibench::layout
