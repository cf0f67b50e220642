#pragma once

#include <cstdint>
#include <string>

#include "support/random.hpp"

namespace mpibench::results {

// These take a Row or a RowKey, so that looking a row up copies no text.

std::uint64_t key_hash(const auto& keyed) {
  std::uint64_t hash = mix(mix(keyed.ranks) + keyed.bytes);
  for (const auto* part : {&keyed.benchmark, &keyed.experiment, &keyed.params, &keyed.method}) {
    hash = mix(hash + std::hash<std::string>()(*part));
  }
  return hash;
}

bool same_key(const auto& a, const auto& b) {
  return a.bytes == b.bytes && a.ranks == b.ranks && a.method == b.method && a.params == b.params &&
         a.benchmark == b.benchmark && a.experiment == b.experiment;
}

}  // namespace mpibench::results
