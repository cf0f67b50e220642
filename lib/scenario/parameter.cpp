#include <algorithm>

#include "device/device.hpp"
#include "mpibench/mpi.hpp"
#include "mpibench/parameter.hpp"
#include "support/text.hpp"
#include "system/team_request.hpp"

namespace mpibench {
namespace {

constexpr size_t max_list_items = 100'000;
constexpr std::array space_names{"host", "pinned", "device", "managed"};

std::optional<int> count_or_all(const Value* value) {
  if (value == nullptr || value->is_word("all") || value->is_word("odd")) return std::nullopt;
  return static_cast<int>(value->integer());
}

Parameter picking_ranks(Parameter key) {
  key.only_picks_ranks = [](const Value&) { return true; };
  return key;
}

}  // namespace

Parameter::Check integer(std::int64_t min, std::int64_t max) {
  return [=](const Value& value) { return value.with(value.integer(min, max)); };
}

Parameter::Check integer_or_all(std::int64_t min) {
  return [=](const Value& value) {
    if (value.is_word("all")) return value.with(std::string("all"));
    return value.with(value.integer(min, max_ranks));
  };
}

Parameter::Check true_or_false() {
  return [](const Value& value) { return value.with(value.boolean()); };
}

Parameter::Check size() {
  return [](const Value& value) { return value.with(value.size()); };
}

Parameter::Check one_of(std::vector<std::string> names) {
  return [names = std::move(names)](const Value& value) { return value.with(value.choice(names)); };
}

Parameter::Check element() {
  return [](const Value& name) { return name.with(std::string(parse_element(name).name)); };
}

Parameter::Check list_of(Parameter::Check item) {
  return [item = std::move(item)](const Value& value) {
    const auto* numbers = std::get_if<Value::Integers>(&value.content());
    if ((numbers != nullptr ? (*numbers)->size() : value.items().size()) > max_list_items) {
      value.fail("has more than the limit of " + std::to_string(max_list_items) + " items");
    }
    Value::List items = value.items();
    if (items.empty()) value.fail("the list is empty");
    for (Value& each : items) each = item(each);
    return value.with(std::move(items));
  };
}

Parameter choice(std::string name, std::vector<std::string> names, const std::string& help) {
  Parameter parameter{std::move(name), names.front(), help + ": " + join(names, ", ")};
  parameter.canonical = one_of(std::move(names));
  return parameter;
}

Parameter switch_parameter(std::string name, std::string help) {
  return {std::move(name), "false", std::move(help), true_or_false()};
}

bool is_set(const Value& parameters, std::string_view name) {
  const Value* value = parameters.find(name);
  return value != nullptr && value->compact() == "true";
}

Parameter job_parameter(Parameter key) {
  key.changes_the_job = true;
  return key;
}

Parameter seed_parameter(const std::string& of_what) {
  return job_parameter({"seed", "1", "seeds " + of_what, integer(0, Value::no_limit)});
}

Parameter exchange_parameter() {
  Parameter key = choice("exchange", {"ping_pong", "both"}, "the ranks send in turn, or at once");
  key.preferred = "both";
  return job_parameter(key);
}

bool goes_both_ways(const Value& parameters) {
  const Value* exchange = parameters.find("exchange");
  return exchange != nullptr && exchange->is_word("both");
}

const char* round_trip_or_exchange(const Value& parameters) {
  return goes_both_ways(parameters) ? "a two-way exchange" : "half a round trip";
}

Parameter memory_parameter(bool of_pairs) {
  const auto check = [=](const Value& value) {
    std::vector<std::string> ends = split(value.text(), '-');
    if (ends.size() == 2 && !of_pairs)
      value.fail("names two ends, and this experiment has no pairs");
    if (ends.size() != 2) ends = {value.text()};
    for (std::string& end : ends)
      end = value.with(std::string(trim(end))).choice({space_names.begin(), space_names.end()});
    return value.with(ends.front() == ends.back() ? ends.front() : join(ends, "-"));
  };
  return {.name = "memory",
          .fallback = "host",
          .help = std::string("where the arrays live: host, pinned, device, managed") +
                  (of_pairs ? "; or for each end, as device-host" : ""),
          .canonical = check,
          // Data that is wanted on the device is of no use on the host, however soon it is there.
          .job_of = [](const std::string& value) {
            std::string ends;
            for (const Space end : spaces_in(value)) ends += device::is_on_device(end) ? 'd' : 'h';
            return ends;
          }};
}

std::array<Space, 2> spaces_in(std::string_view memory) {
  const auto named = [](std::string_view name) {
    const auto* found = std::ranges::find(space_names, name);
    return found == space_names.end() ? Space::host
                                      : static_cast<Space>(found - space_names.begin());
  };
  return {named(memory.substr(0, memory.find('-'))), named(memory.substr(memory.find('-') + 1))};
}

bool uses_device(const Value& parameters) {
  const Value* memory = parameters.find("memory");
  return memory != nullptr &&
         std::ranges::any_of(spaces_in(memory->compact()), device::is_on_device);
}

Parameter placement_parameter() {
  return choice("placement", {"auto", "same_node", "cross_node"},
                "where a pair's ranks are (auto: across nodes if there are several)");
}

Parameter ranks_parameter() {
  const auto check = [](const Value& value) {
    return value.is_word("odd") ? value.with(std::string("odd")) : integer_or_all(1)(value);
  };
  return job_parameter({"ranks", "all", "how many ranks take part; odd is the largest odd number",
                        check, false, Parameter::Column::own});
}

Parameter ranks_per_node_parameter() {
  Parameter key{"ranks_per_node", "all", "how many ranks of each node take part",
                integer_or_all(1)};
  // Without `spread` it decides which cores share a cache.
  key.only_picks_ranks = [](const Value& parameters) { return is_set(parameters, "spread"); };
  return key;
}

Parameter spread_parameter() {
  return picking_ranks(
      switch_parameter("spread", "space a node's ranks_per_node evenly over its cores"));
}

Parameter pairs_per_node_parameter() {
  return picking_ranks(
      {.name = "pairs_per_node",
       .help = "how many ranks of each node are in a pair, spaced evenly over its cores",
       .canonical = integer(1, 100'000)});
}

Parameter nodes_parameter() {
  return picking_ranks({.name = "nodes",
                        .fallback = "all",
                        .help = "how many nodes take part, spaced evenly over the launch's nodes",
                        .canonical = integer_or_all(1)});
}

Parameter groups_parameter() {
  return job_parameter({"groups", "1",
                        "how many communicators work at once; rank r is in number r mod groups",
                        integer(1, max_ranks / 2)});
}

TeamRequest pair_team(const Value& parameters) {
  TeamRequest request{.kind = TeamRequest::Kind::pairs, .count = 1};
  if (const Value* pairs = parameters.find("pairs")) request.count = count_or_all(pairs);
  const Value* given = parameters.find("placement");
  const Value placement = given != nullptr ? *given : Value();
  if (placement.is_word("same_node")) request.placement = TeamRequest::Placement::same_node;
  if (placement.is_word("cross_node")) request.placement = TeamRequest::Placement::cross_node;
  request.nodes = count_or_all(parameters.find("nodes"));
  if (const Value* per_node = parameters.find("pairs_per_node")) {
    if (request.count > 1) per_node->fail("'pairs' gives their number already");
    request.count.reset();
    request.ranks_per_node = count_or_all(per_node);
    request.spread = true;
  }
  return request;
}

TeamRequest group_team(const Value& parameters) {
  const Value* ranks = parameters.find("ranks");
  const int groups = count_or_all(parameters.find("groups")).value_or(1);
  return {.count = count_or_all(ranks),
          .ranks_per_node = count_or_all(parameters.find("ranks_per_node")),
          .min_ranks = groups > 1 ? 2 * groups : 1,
          .nodes = count_or_all(parameters.find("nodes")),
          .spread = is_set(parameters, "spread"),
          .odd = ranks != nullptr && ranks->is_word("odd"),
          .groups = groups};
}

}  // namespace mpibench
