#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace mpibench::results {

/// A time as spreadsheets and people spell it, as "2026-01-31T12:00:00Z", with any milliseconds.
/// A run id starts with its launch's time, so it settles whether 01/02/2026 is in January, and
/// gives back what a spreadsheet cut off. Throws InputError with the cause.
std::string normal_timestamp(std::string_view text, std::string_view run_id = {});

/// A normal timestamp in seconds since 1970. Nothing for an empty one.
std::optional<std::time_t> seconds_of(const std::string& timestamp);

/// Orders normal timestamps, with and without milliseconds.
bool is_earlier(std::string_view timestamp, std::string_view other);

}  // namespace mpibench::results
