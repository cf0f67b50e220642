#include "tune/table.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::tune {
namespace {

constexpr const char* table_text =
#include "settings.toml.inc"
    ;

std::vector<std::string> words_in(const Value& list) {
  std::vector<std::string> words;
  for (const Value& item : list.items())
    words.push_back(item.is_text() ? item.text() : item.compact());
  return words;
}

Setting read_setting(const Value& entry) {
  entry.allow_only({"name", "library", "transport", "kind", "values", "default", "in_a_list"});
  Setting setting{
      .name = entry.at("name").text(),
      .is_eager_limit = entry.at("kind").choice({"eager_limit", "large_messages"}) == "eager_limit",
      .values = words_in(entry.at("values"))};
  if (const Value* transport = entry.find("transport")) setting.transport = transport->text();
  if (const Value* standard = entry.find("default")) setting.standard = standard->text();
  if (const Value* words = entry.find("in_a_list")) {
    for (const Value& word : words->members()) setting.in_a_list[word.key()] = word.text();
  }
  return setting;
}

Collective read_collective(const Value& entry) {
  entry.allow_only({"operation", "also", "reduces", "rule_id", "rule_size", "mpich"});
  const std::string size = entry.at("rule_size").choice({"bytes", "bytes_times_ranks", "any"});
  const Value *also = entry.find("also"), *reduces = entry.find("reduces");
  return {.operation = entry.at("operation").text(),
          .also = also != nullptr ? also->text() : "",
          .reduces = reduces != nullptr && reduces->boolean(),
          .rule_id = static_cast<int>(entry.at("rule_id").integer()),
          .by_size = size != "any",
          .size_counts_all_ranks = size == "bytes_times_ranks",
          .mpich_algorithms = words_in(entry.at("mpich"))};
}

Table read_table() {
  const Value document = parse_toml(table_text, "settings.toml");
  Table all;
  for (const Value& entry : document.at("setting").items()) {
    if (const Value* library = entry.find("library")) {
      const std::vector<std::string> words = words_in(*library);
      if (!mpi::library_is(words.at(0), words.at(1), words.at(2))) continue;
    }
    all.settings.push_back(read_setting(entry));
  }
  for (const Value& entry : document.at("collective").items())
    all.collectives.push_back(read_collective(entry));
  return all;
}

}  // namespace

std::string Collective::open_mpi_variable(const std::string& suffix) const {
  return "OMPI_MCA_coll_tuned_" + operation + "_algorithm" + suffix;
}

std::string Collective::mpich_variable(const std::string& suffix) const {
  std::string name = "MPIR_CVAR_" + operation + '_' + suffix;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

const Collective& Table::collective(const std::string& operation) const {
  const auto found = std::ranges::find(collectives, operation, &Collective::operation);
  if (found == collectives.end())
    throw InputError("no algorithms are known for '" + printable(operation) + "'");
  return *found;
}

std::vector<std::string> Table::variables() const {
  std::vector<std::string> names{rules_switch, rules_file, han_priority};
  for (const Setting& setting : settings) names.push_back(setting.name);
  for (const Collective& it : collectives) {
    names.insert(names.end(), {it.open_mpi_variable(), it.open_mpi_variable("_segmentsize"),
                               it.open_mpi_variable("_chain_fanout"), it.mpich_variable(),
                               it.mpich_variable("DEVICE_COLLECTIVE")});
  }
  return names;
}

const Table& table() {
  static const Table all = read_table();
  return all;
}

}  // namespace mpibench::tune
