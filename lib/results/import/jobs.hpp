#pragma once

#include <span>

#include "results/import/listing.hpp"
#include "results/import/unmatched.hpp"

namespace mpibench::results::import {

/// Completes each listing's `job` from the commands, variables and host names that the log shows
/// before it. The listings are in the order of their runs. Returns the traced commands that no
/// table follows, and the tables that follow no such command.
Unmatched describe_jobs(std::span<Listing> listings, std::span<const Line> lines);

}  // namespace mpibench::results::import
