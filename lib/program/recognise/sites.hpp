#pragma once

#include "program/profile/recording.hpp"

namespace mpibench::recognise {

struct SiteName {
  /// The innermost frame. A caller follows where that has no name, or where other sites share it.
  std::string name;
  /// Each is "exchange_rows (halo.c:42)", "exchange_rows" or "app+0x11d4", by what symbols there
  /// are. The innermost comes first.
  std::vector<std::string> frames;
};

/// By the sites' identifiers, 0 included. It asks binutils' addr2line and nm.
std::map<std::uint64_t, SiteName> name_sites(const profile::Recording& recording);

}  // namespace mpibench::recognise
