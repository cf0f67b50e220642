#pragma once

#include <cstdint>

#include "support/error.hpp"

namespace mpibench {

using std::int64_t;
using std::uint64_t;

/// Size arithmetic left 64 bits. Whoever knows the place in the input adds it.
struct Overflow : InputError {
  Overflow() : InputError("the size overflows 64 bits") {}
};

inline int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw Overflow();
  return sum;
}

inline int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw Overflow();
  return product;
}

inline int64_t round_up(int64_t value, int64_t multiple) {
  return checked_add(value, multiple - 1) / multiple * multiple;
}

}  // namespace mpibench
