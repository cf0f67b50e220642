#include "program/recognise/sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::recognise {
namespace {

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// Other parentheses are part of the name, as in `Grid<(Axis)0>::swap` or `operator()`.
size_t start_of_parameters(std::string_view name) {
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '<' || name[at] == '{') ++depth;
    if (name[at] == '>' || name[at] == '}') --depth;
    if (name[at] == '(' && depth <= 0 && !name.substr(0, at).ends_with("operator")) return at;
  }
  return name.size();
}

/// Without a C++ function's parameters, or what gfortran adds.
std::string plain_function(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(unnamed)) != std::string::npos;)
    name.erase(at, unnamed.size());
  name = name.substr(0, std::min(start_of_parameters(name), name.find('@')));
  if (name.starts_with("void ")) name.erase(0, 5);  // a template's name has its result's type
  if (const size_t at = name.find("_MOD_"); name.starts_with("__") && at != std::string::npos)
    name = name.substr(2, at - 2) + "::" + name.substr(at + 5);
  return name.substr(0, 200);
}

struct Function {
  std::uint64_t start = 0;
  std::string name;
};

/// By the address of their ends. In a stripped file addr2line names the last public function before
/// an address, whether or not that reaches it.
std::map<std::uint64_t, Function> functions_of(const std::string& module) {
  const std::string listing = output_of(
      fmt::format("for table in '' -D; do nm $table -C -S --defined-only -- {}; done 2>/dev/null",
                  shell_word(module)));
  std::map<std::uint64_t, Function> functions;
  for (const std::string& line : split(listing, '\n')) {
    std::istringstream words(line);
    Function function;
    std::uint64_t size = 0;
    std::string kind;
    if (words >> std::hex >> function.start >> size >> kind >> std::ws && kind.size() == 1 &&
        std::getline(words, function.name))
      functions.emplace(function.start + size, function);
  }
  return functions;
}

/// The functions that an address lies in, the innermost of those that were inlined first.
std::map<std::uint64_t, std::vector<std::string>> name_addresses(
    const std::string& path, const std::set<std::uint64_t>& wanted) {
  std::map<std::uint64_t, std::vector<std::string>> names;
  std::istringstream lines(output_of(fmt::format("addr2line -a -i -f -C -e {} {:x} 2>/dev/null",
                                                 shell_word(path), fmt::join(wanted, " "))));
  std::uint64_t address = 0;
  for (std::string line, place; std::getline(lines, line);) {
    if (line.starts_with("0x")) {
      address = std::strtoull(line.c_str(), nullptr, 16);
      continue;
    }
    std::getline(lines, place);
    place = file_name(place.substr(0, place.find(" (discriminator")));
    if (!place.empty() && !place.ends_with('?') && !place.ends_with(":0"))
      names[address].push_back(fmt::format("{} ({})", plain_function(line), place));
  }
  const auto functions = functions_of(path);
  for (const std::uint64_t own : wanted) {
    const auto around = functions.upper_bound(own);
    if (!names[own].empty()) continue;
    names[own] = {around != functions.end() && around->second.start <= own
                      ? plain_function(around->second.name)
                      : fmt::format("{}+{:#x}", file_name(path), own)};
  }
  return names;
}

bool is_address(const std::string& frame) { return frame.find("+0x") != std::string::npos; }

/// The frames from the first that has a name on, and then the addresses inside it.
std::vector<std::string> named_first(std::vector<std::string> frames) {
  std::rotate(frames.begin(), std::ranges::find_if_not(frames, is_address), frames.end());
  return frames;
}

/// A function, and the first frame that tells it from the other sites there. `all` holds every
/// site's frames, in the order of named_first().
std::string short_name(const std::vector<std::string>& innermost_first,
                       const std::set<std::vector<std::string>>& all) {
  if (innermost_first.empty()) return "unknown";
  const std::vector<std::string> frames = named_first(innermost_first);
  const auto own = all.find(frames);
  const auto shared_with = [&](auto other) {
    return std::ranges::mismatch(frames, *other).in1 - frames.begin();
  };
  const auto distinct =
      frames.begin() + std::max(own != all.begin() ? shared_with(std::prev(own)) : 0,
                                std::next(own) != all.end() ? shared_with(std::next(own)) : 0);
  if (distinct == frames.begin() || distinct == frames.end()) return frames[0];
  const bool is_caller =
      distinct < std::ranges::find(frames, innermost_first[0]) || frames == innermost_first;
  return frames[0] + (is_caller ? " from " : " at ") + *distinct;
}

}  // namespace

std::map<std::uint64_t, SiteName> name_sites(const profile::Recording& recording) {
  std::map<std::uint32_t, std::set<std::uint64_t>> addresses;
  for (const auto& [id, site] : recording.sites) {
    for (const auto& [module, address] : site.frames) addresses[module].insert(address);
  }
  std::map<std::uint32_t, std::map<std::uint64_t, std::vector<std::string>>> functions;
  for (const auto& [module, wanted] : addresses)
    functions[module] = name_addresses(recording.modules.at(module), wanted);

  std::map<std::uint64_t, SiteName> names{{0, {}}};
  std::set<std::vector<std::string>> all;
  for (const auto& [id, site] : recording.sites) {
    std::vector<std::string>& frames = names[id].frames = site.lines;
    for (const auto& [module, address] : site.frames)
      std::ranges::copy(functions[module][address], std::back_inserter(frames));
    std::ranges::transform(frames, frames.begin(), printable);
    all.insert(named_first(frames));
  }
  for (auto& [id, site] : names) site.name = short_name(site.frames, all);
  return names;
}

}  // namespace mpibench::recognise
