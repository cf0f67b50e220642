#include "race/folder.hpp"

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "support/files.hpp"

namespace mpibench::race {

void write_index(const fs::path& folder, const std::vector<Side>& sides, size_t sets) {
  nlohmann::ordered_json index{{"schema", 1}, {"sets", sets}};
  for (const Side& side : sides)
    index["sides"].push_back({{"name", side.name}, {"command", side.command}});
  replace_file(folder / "race.json",
               index.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

std::vector<analysis::SideResults> read_race(const fs::path& folder,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue) {
  const fs::path path = folder / "race.json";
  if (!fs::exists(path))
    throw InputError(folder.string() + ": holds no race; to run one, give --side");
  std::vector<Side> sides;
  std::int64_t sets = 0;
  try {
    const auto index = nlohmann::json::parse(read_input(path, 1 << 24));
    if (index.at("schema") != 1) throw InputError(path.string() + ": needs a newer mpibench");
    sets = index.at("sets");
    for (const auto& side : index.at("sides")) sides.push_back({side.at("name")});
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path.string() + ": is not the index of a race: " + error.what());
  }
  if (sets < 1 || sets > most_launches || sides.empty())
    throw InputError(folder.string() + ": no set of this race finished");

  std::vector<analysis::SideResults> measured;
  for (const Side& side : sides) {
    std::vector<std::string> files;
    for (std::int64_t set = 1; set <= sets; ++set) files.push_back(Attempt(side, folder, set).csv);
    using Keep = results::Dataset::Keep;
    measured.push_back(
        {side.name, {files, sides.size() == 1 ? Keep::rows : Keep::times, warn, catalogue}});
    for (const std::string& file : files) {
      const auto& launches = measured.back().dataset.launches();
      const auto launch = std::ranges::find(launches, file, &results::Launch::file);
      if (launch == launches.end()) throw InputError(file + ": holds no launch of its own");
      measured.back().sets.push_back(
          {launch->run_id, sides.size() == 1 ? results::Turns() : results::read_turns(file)});
    }
  }
  return measured;
}

}  // namespace mpibench::race
