#include <chrono>
#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "system/host.hpp"
#include "system/mpi/harness.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/session.hpp"
#include "system/mpi/settings.hpp"
#include "tune/probe.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

Facts own_settings(const std::vector<std::string>& names) {
  Facts facts;
  const mpi::ControlVariables library;
  for (const std::string& name : names) {
    Variable& variable = facts.variables[name];
    if (const char* text = std::getenv(name.c_str())) variable.exported = text;
    if (const auto found = library.read(setting_name(name)))
      variable = {*found, variable.exported, true};
  }
  const std::string& path = facts.variable(rules_file).value;
  if (facts.variable(rules_switch).value == "1" && has_content(path))
    facts.rules = read_file(path, 1 << 24);
  return facts;
}

void compare_ranks(Facts& facts, const mpi::Harness& world) {
  const Facts own = facts_from_json(as_json(facts)),
              first = facts_from_json(world.broadcast(as_json(facts)));
  std::vector<std::string> differing;
  for (const auto& [name, variable] : own.variables) {
    const Variable& theirs = first.variable(name);
    if (variable.exported != theirs.exported ||
        (variable.is_known && theirs.is_known && variable.value != theirs.value))
      differing.push_back(name);
  }
  if (own.rules != first.rules) differing.emplace_back(rules_text);
  differing.push_back(system::host_name());
  for (const std::string& report : world.gather(join(differing, "\n"))) {
    const std::vector<std::string> lines = split(report, '\n');
    for (size_t i = 0; i + 1 < lines.size(); ++i)
      facts.disagreements.emplace(lines[i], lines.back());
  }
}

/// Rank 0 sends a message of each size before the peer posts any receive. Those that complete all
/// the same were eager. The sizes lie between the powers of two that limits are set to.
std::int64_t largest_eager_message(const mpi::Harness& world, int peer) {
  constexpr int sizes = 14, smallest = 192, signal = sizes, round_trips = 16;
  const bool sends = world.rank() == 0;
  if (peer >= world.size() || (!sends && world.rank() != peer)) return 0;
  const int other = sends ? peer : 0;
  const auto meet = [&] {
    PMPI_Sendrecv(nullptr, 0, MPI_BYTE, other, signal, nullptr, 0, MPI_BYTE, other, signal,
                  world.comm(), MPI_STATUS_IGNORE);
  };
  std::vector<char> data(smallest << sizes);
  std::array<MPI_Request, sizes> requests{};
  meet();
  for (int i = 0; sends && i < sizes; ++i)
    PMPI_Isend(data.data(), smallest << i, MPI_BYTE, other, i, world.comm(), &requests[i]);
  for (int i = 0; i < round_trips; ++i) meet();  // these queue behind the eager messages
  std::int64_t largest = 0;
  for (int i = 0, is_done = 0; sends && i < sizes; ++i) {
    PMPI_Test(&requests[i], &is_done, MPI_STATUS_IGNORE);
    if (is_done != 0) largest = smallest << i;
  }
  meet();
  for (int i = 0; i < sizes; ++i) {
    sends ? PMPI_Wait(&requests[i], MPI_STATUS_IGNORE)
          : PMPI_Recv(data.data(), smallest << i, MPI_BYTE, 0, i, world.comm(), MPI_STATUS_IGNORE);
  }
  return largest;
}

}  // namespace

std::optional<Facts> probe_settings(std::vector<std::string> names, bool with_defaults) {
  std::ranges::copy(table().variables(), std::back_inserter(names));
  std::map<std::string, std::string> defaults;
  if (const auto library = with_defaults ? mpi::SettingsProbe().read() : std::nullopt)
    defaults = library->defaults_of_changed;
  const mpi::Session session("single");
  const mpi::Harness world(MPI_COMM_WORLD), node = world.node();
  Facts facts = own_settings(names);
  compare_ranks(facts, world);
  for (const std::string& name : names) {
    if (defaults.contains(setting_name(name))) facts.defaults[name] = defaults[setting_name(name)];
  }
  facts.ranks = world.size();
  facts.mpi_library = mpi::library_name();
  facts.nodes = static_cast<int>(world.sum(node.rank() == 0 ? 1 : 0));
  const bool is_on_first_node = node.broadcast(world.rank()) == 0;
  for (const bool across : {false, true}) {
    const bool fits = world.rank() > 0 && is_on_first_node != across;
    const auto peer = static_cast<int>(world.min(fits ? world.rank() : world.size()));
    facts.eager_bytes[across ? 1 : 0] = largest_eager_message(world, peer);
    world.rest_until_all_arrive();
  }
  return world.rank() == 0 ? std::optional(facts) : std::nullopt;
}

}  // namespace mpibench::tune
