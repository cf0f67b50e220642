#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/error.hpp"

/// Defined by each target. It may refuse its input, and do nothing else wrong.
void try_input(std::string_view text);

inline void require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  try {
    try_input({reinterpret_cast<const char*>(data), size});
  } catch (const mpibench::InputError& refusal) {
    require(refusal.what()[0] != '\0');
  }
  return 0;
}
