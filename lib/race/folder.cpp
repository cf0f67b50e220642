#include "race/folder.hpp"

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "support/random.hpp"
#include "support/secrets.hpp"

namespace mpibench::race {
namespace {

/// Too short to say anything about a secret in the commands.
int checksum_of(const std::vector<Side>& sides) {
  std::string all;
  for (const Side& side : sides) all += side.name + '=' + side.command + '\n';
  return static_cast<int>(mix(stable_hash(all)) & 0xffff);
}

std::pair<Index, int> index_and_checksum(const fs::path& folder) {
  const fs::path path = folder / "race.json";
  if (!holds_race(folder))
    throw InputError(folder.string() + ": holds no race; to run one, give --side");
  Index index;
  try {
    const auto json = nlohmann::json::parse(read_input(path, 1 << 24));
    if (json.at("schema") != 1) throw InputError(path.string() + ": needs a newer mpibench");
    for (const auto& side : json.at("sides")) index.sides.push_back({side.at("name")});
    index.sets = json.at("sets");
    index.seed = json.value("seed", index.seed);
    index.planned = json.value("planned", index.planned);
    index.follows_up = json.value("follows_up", false);
    index.follow_ups = json.value("follow_ups", index.follow_ups);
    index.open = json.value("open", index.open);
    index.was_resumed = json.value("was_resumed", false);
    if (index.sets > most_launches || index.follow_ups > index.most_follow_ups() ||
        index.sides.empty())
      throw InputError(path.string() + ": is not the index of a race");
    return {index, json.value("checksum", -1)};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path.string() + ": is not the index of a race: " + error.what());
  }
}

}  // namespace

void lock_folder(const fs::path& folder, FileLocks& locks) {
  const fs::path path = folder / "race.json.lock";  // race.json itself keeps being replaced
  OutputFile(path, OutputFile::Mode::append).close();
  try {
    locks.hold(path);
  } catch (const InputError&) {
    throw InputError(folder.string() + ": another race is running there");
  }
}

bool holds_race(const fs::path& folder) { return fs::exists(folder / "race.json"); }

void write_index(const fs::path& folder, const Index& index) {
  nlohmann::ordered_json json{{"schema", 1},
                              {"sets", index.sets},
                              {"seed", index.seed},
                              {"planned", index.planned},
                              {"follows_up", index.follows_up},
                              {"follow_ups", index.follow_ups},
                              {"open", index.open},
                              {"was_resumed", index.was_resumed},
                              {"checksum", checksum_of(index.sides)}};
  for (const Side& side : index.sides)
    json["sides"].push_back({{"name", side.name}, {"command", public_command(side.command)}});
  replace_file(folder / "race.json",
               json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

Index read_index(const fs::path& folder) { return index_and_checksum(folder).first; }

Index index_to_resume(const fs::path& folder, const Index& given) {
  auto [index, checksum] = index_and_checksum(folder);
  const std::string start = "--resume: the race in " + folder.string();
  if (checksum != checksum_of(given.sides) || index.planned != given.planned)
    throw InputError(start + " has other sides or --launches; give the same as before");
  if (index.sets_lacking() == 0)
    throw InputError(start + " is finished; to see its report, leave out --side and --resume");
  index.sides = given.sides;
  index.was_resumed = true;
  return index;
}

std::vector<analysis::SideResults> read_race(const fs::path& folder, Index index,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue) {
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
      // An index of 0.1.0 has no plan, but its launches say "3 of 10".
      if (index.planned == 0)
        index.planned = std::atoll(launch->number.substr(launch->number.rfind(' ') + 1).c_str());
    }
    measured.back().sets_lacking = index.sets_lacking();
    measured.back().was_resumed = index.was_resumed;
    for (size_t set = 1; set <= index.follow_ups; ++set)
      measured.back().follow_ups.push_back(
          results::read_turns(Attempt(following_up(side), folder, index.sets + set).csv));
  }
  return measured;
}

}  // namespace mpibench::race
