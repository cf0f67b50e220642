#include "results/timestamp.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <set>

#include <regex>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;
using Time = chrono::sys_time<chrono::milliseconds>;

/// One way to read a timestamp, which stands for any time in [time, time + resolution).
struct Reading {
  Time time;
  chrono::milliseconds resolution = 0ms;
};

int number(const std::ssub_match& digits) { return digits.matched ? std::stoi(digits) : 0; }

/// The days that a date can mean: two for 01/02/2026.
std::set<Time> days_meant(const std::string& date) {
  static const std::regex part(R"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d+)");
  const std::string parts =
      std::regex_replace(date, part, "$&/", std::regex_constants::format_no_copy);
  std::vector formats{"%Y/%m/%d/", "%Y/%b/%d/", "%Y/%d/%b/", "%d/%m/%Y/", "%d/%m/%y/",
                      "%d/%b/%Y/", "%d/%b/%y/", "%b/%d/%Y/", "%b/%d/%y/"};
  // With points, the day always comes first.
  static const std::regex with_points(R"(\d\.\d)");
  if (!std::regex_search(date, with_points))
    formats.insert(formats.end(), {"%m/%d/%Y/", "%m/%d/%y/"});
  std::set<Time> days;
  for (const char* format : formats) {
    std::tm read{};
    const char* rest = strptime(parts.c_str(), format, &read);
    const auto day = chrono::year(1900 + read.tm_year) / (read.tm_mon + 1) / read.tm_mday;
    if (rest != nullptr && *rest == '\0' && day.ok() && day.year() >= 1970y) {
      days.insert(chrono::sys_days(day));
    }
  }
  return days;
}

std::vector<Reading> read_date_and_clock(const std::string& text) {
  static const std::regex clock(
      R"((\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)? ?)"
      R"((?:z|utc|gmt)? ?(?:([+-])(\d\d):?(\d\d)?)?( \d{4})?$)");
  Reading since_midnight{{}, 24h};
  std::string date = text;
  if (std::smatch parts; std::regex_search(text, parts, clock)) {
    int hour = number(parts[1]);
    if (hour > (parts[5].matched ? 12 : 23)) return {};
    if (parts[5].matched) hour = hour % 12 + (parts[5] == "p" ? 12 : 0);
    const auto offset = (number(parts[7]) * 1h + number(parts[8]) * 1min);
    since_midnight.time += hour * 1h + number(parts[2]) * 1min + number(parts[3]) * 1s +
                           std::stoi((parts.str(4) + "000").substr(0, 3)) * 1ms +
                           (parts[6] == "-" ? offset : -offset);
    since_midnight.resolution = parts[3].matched ? 1s : 60s;
    date = parts.prefix().str() + parts.str(9);
  }
  std::vector<Reading> readings;
  for (const Time day : days_meant(date)) {
    readings.push_back({day + since_midnight.time.time_since_epoch(), since_midnight.resolution});
  }
  return readings;
}

std::vector<Reading> readings_of(const std::string& text) {
  static const std::regex compact(R"((\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)z?)?)");
  static const std::regex spreadsheet_days(R"((\d{5})(?:[.,](\d+))?)");
  static const std::regex unix_time(R"((\d{10})\.?(\d{3})?)");
  std::smatch parts;
  if (std::regex_match(text, parts, compact)) {
    return read_date_and_clock(parts.format(parts[4].matched ? "$1-$2-$3 $4:$5:$6" : "$1-$2-$3"));
  }
  if (std::regex_match(text, parts, spreadsheet_days)) {
    const double day_fraction = std::stod("0" + parts.str(2)) / std::pow(10.0, parts.length(2));
    const Time day = chrono::sys_days(1899y / 12 / 30) + chrono::days(number(parts[1]));
    return {{day + std::llround(day_fraction * 86400) * 1s, parts[2].matched ? 1s : 86400s}};
  }
  if (std::regex_match(text, parts, unix_time)) {
    return {{Time(std::stoll(parts[1]) * 1s + number(parts[2]) * 1ms), 1s}};
  }
  return read_date_and_clock(text);
}

std::string format(Time time) {
  const auto milliseconds = time.time_since_epoch().count() % 1000;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}{}Z", fmt::gmtime(time.time_since_epoch() / 1s),
                     milliseconds == 0 ? "" : fmt::format(".{:03}", milliseconds));
}

}  // namespace

std::string normal_timestamp(std::string_view text, std::string_view run_id) {
  if (text.empty()) return {};
  constexpr size_t longest_spelling = 64;
  std::vector<Reading> readings;
  if (text.size() <= longest_spelling) readings = readings_of(lower(text));
  if (readings.empty()) throw InputError("is not a time such as 2026-01-31T12:00:00Z");
  if (readings.size() == 1 && readings[0].resolution == 1s) return format(readings[0].time);

  for (const Reading& launch : readings_of(lower(run_id.substr(0, 16)))) {
    for (const Reading& reading : readings) {
      const auto lag = launch.time - reading.time;
      if (lag > -1s && lag < reading.resolution) return format(std::max(launch.time, reading.time));
    }
  }
  if (readings.size() > 1) {
    throw InputError("is ambiguous: the day or the month may come first; write it as 2026-01-31");
  }
  return format(readings[0].time);
}

std::optional<std::time_t> seconds_of(const std::string& timestamp) {
  std::tm time{};
  if (strptime(timestamp.c_str(), "%Y-%m-%dT%H:%M:%S", &time) == nullptr) return {};
  return timegm(&time);
}

bool is_earlier(std::string_view timestamp, std::string_view other) {
  return timestamp.substr(0, timestamp.find('Z')) < other.substr(0, other.find('Z'));
}

}  // namespace mpibench::results
