#include "program/profile/profile.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/files.hpp"

namespace mpibench::profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Time, seconds, busy_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calls, seconds, busy_seconds, call, count, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallSite, seconds, busy_seconds, call, frames, calls, pickles,
                                   is_start_up, is_exchange)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankShare, computing_seconds, mpi_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lateness, ranks, seconds, site)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, ranks_per_cell, bytes)
// The profiles of 0.1.0 lack some members of these.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SizeClass, seconds, busy_seconds, benchmark, params,
                                                ranks, bytes, calls, operations, longest_seconds,
                                                quickest_seconds, set_ups, delay_seconds,
                                                is_stand_in)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Pattern, name, call, experiment, method, points,
                                                place, remark, is_start_up)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProgramProfile, schema, program, system,
                                                mpi_library, thread_level, ranks, threads, seconds,
                                                mpi, covered, patterns, calls, not_understood,
                                                sites, late, by_rank, traffic, closing_seconds,
                                                started_as)

Time Pattern::time() const {
  Time sum;
  for (const SizeClass& point : points) sum.add(point);
  return sum;
}

std::int64_t Pattern::calls() const {
  std::int64_t sum = 0;
  for (const SizeClass& point : points) sum += point.calls;
  return sum;
}

std::string as_json(const ProgramProfile& profile) {
  return nlohmann::json(profile).dump(2, ' ', true, nlohmann::json::error_handler_t::replace) +
         '\n';
}

ProgramProfile read_profile(const std::string& path) {
  constexpr std::int64_t most_bytes = 64 << 20;
  ProgramProfile profile;
  try {
    const auto json = nlohmann::json::parse(read_input(path, most_bytes));
    if (json.at("schema").get<std::int64_t>() > profile.schema)
      throw InputError(path + ": has a newer schema than this mpibench reads");
    json.at("patterns").get_to(profile.patterns);  // the one member that has no default
    json.get_to(profile);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("{}: is no profile from `mpibench record`: {}", path,
                                 cause.substr(cause.find(' ') + 1, 200)));
  }
  if (profile.seconds <= 0 || profile.mpi.seconds <= 0)
    throw InputError(path + ": its seconds have to be above 0");
  const auto is_square = [&](const auto& row) {
    return row.size() == profile.traffic.bytes.size();
  };
  if (!std::ranges::all_of(profile.traffic.bytes, is_square))
    throw InputError(path + ": its traffic is no square matrix");
  return profile;
}

}  // namespace mpibench::profile
