#include "race/folder.hpp"

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "support/files.hpp"
#include "support/secrets.hpp"

namespace mpibench::race {
namespace {

Index read_index(const fs::path& folder) {
  const fs::path path = folder / "race.json";
  if (!holds_race(folder))
    throw InputError(folder.string() + ": holds no race; to run one, give --side");
  Index index;
  try {
    const auto json = nlohmann::json::parse(read_input(path, 1 << 24));
    if (json.at("schema") != 1) throw InputError(path.string() + ": needs a newer mpibench");
    index.sets = json.at("sets");
    index.seed = json.value("seed", index.seed);
    index.open = json.value("open", index.open);
    index.follow_ups = json.value("follow_ups", index.follow_ups);
    for (const auto& side : json.at("sides"))
      index.sides.push_back({side.at("name"), side.value("command", "")});
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path.string() + ": is not the index of a race: " + error.what());
  }
  if (index.sets > most_launches || index.follow_ups > index.sets || index.sides.empty())
    throw InputError(path.string() + ": is not the index of a race");
  return index;
}

/// The last launch says how many were planned, as in "3 of 10".
size_t sets_lacking(const Index& index, const results::Launch& last) {
  const size_t planned = std::atoll(last.number.substr(last.number.rfind(' ') + 1).c_str());
  return std::max(planned, index.sets) - index.sets +
         (index.open.empty() ? 0 : index.sets - index.follow_ups);
}

}  // namespace

bool holds_race(const fs::path& folder) { return fs::exists(folder / "race.json"); }

void write_index(const fs::path& folder, const Index& index) {
  nlohmann::ordered_json json{{"schema", 1},
                              {"sets", index.sets},
                              {"seed", index.seed},
                              {"open", index.open},
                              {"follow_ups", index.follow_ups}};
  for (const Side& side : index.sides)
    json["sides"].push_back({{"name", side.name}, {"command", public_command(side.command)}});
  replace_file(folder / "race.json",
               json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

Index index_to_resume(const fs::path& folder, const std::vector<Side>& sides) {
  Index index = read_index(folder);
  const auto is_same = [](const Side& kept, const Side& given) {
    return kept.name == given.name &&
           (kept.command == given.command || kept.command == public_command(given.command));
  };
  if (!std::ranges::equal(index.sides, sides, is_same))
    throw InputError("--resume: " + (folder / "race.json").string() +
                     " has other sides; give the same names and commands, in the same order");
  index.sides = sides;
  return index;
}

std::vector<analysis::SideResults> read_race(const fs::path& folder,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue) {
  const Index index = read_index(folder);
  const std::vector<Side>& sides = index.sides;
  if (index.sets == 0) throw InputError(folder.string() + ": no set of this race finished");

  std::vector<analysis::SideResults> measured;
  for (const Side& side : sides) {
    std::vector<std::string> files;
    for (size_t set = 1; set <= index.sets; ++set) files.push_back(Attempt(side, folder, set).csv);
    using Keep = results::Dataset::Keep;
    measured.push_back(
        {side.name, {files, sides.size() == 1 ? Keep::rows : Keep::times, warn, catalogue}});
    for (const std::string& file : files) {
      const auto& launches = measured.back().dataset.launches();
      const auto launch = std::ranges::find(launches, file, &results::Launch::file);
      if (launch == launches.end()) throw InputError(file + ": holds no launch of its own");
      measured.back().sets.push_back(
          {launch->run_id, sides.size() == 1 ? results::Turns() : results::read_turns(file)});
      measured.back().sets_lacking = sets_lacking(index, *launch);
    }
    for (size_t set = 1; set <= index.follow_ups; ++set)
      measured.back().follow_ups.push_back(
          results::read_turns(Attempt(following_up(side), folder, index.sets + set).csv));
  }
  return measured;
}

}  // namespace mpibench::race
