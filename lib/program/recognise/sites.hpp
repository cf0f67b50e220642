#pragma once

#include "program/profile/recording.hpp"

namespace mpibench::recognise {

/// A module, and an address in it.
using Site = std::pair<std::uint32_t, std::uint64_t>;

/// "exchange_rows (halo.c:42)", "exchange_rows" or "app+0x11d4", by what symbols there are. It asks
/// binutils' addr2line and nm.
std::map<Site, std::string> name_sites(const profile::Recording& recording);

}  // namespace mpibench::recognise
