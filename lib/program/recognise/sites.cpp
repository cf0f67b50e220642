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

/// Without a C++ function's parameters, or what gfortran adds.
std::string plain_function(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(unnamed)) != std::string::npos;)
    name.erase(at, unnamed.size());
  name = name.substr(0, name.find_first_of("(@"));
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

}  // namespace

std::map<Site, std::string> name_sites(const profile::Recording& recording) {
  std::map<std::uint32_t, std::set<std::uint64_t>> addresses;
  std::map<Site, std::string> names;
  for (const auto& [key, tally] : recording.tallies) {
    names[{key.module, key.address}] = "unknown";
    if (recording.modules.contains(key.module)) addresses[key.module].insert(key.address);
  }
  for (const auto& [module, wanted] : addresses) {
    const std::string& path = recording.modules.at(module);
    const auto functions = functions_of(path);
    std::istringstream lines(output_of(fmt::format("addr2line -f -C -e {} {:x} 2>/dev/null",
                                                   shell_word(path), fmt::join(wanted, " "))));
    for (const std::uint64_t address : wanted) {
      std::string inlined, place;
      std::getline(std::getline(lines, inlined), place);
      place = file_name(place.substr(0, place.find(" (discriminator")));
      const bool has_line = !place.empty() && !place.ends_with('?') && !place.ends_with(":0");
      const auto around = functions.upper_bound(address);
      std::string& name = names[{module, address}];
      if (has_line) {
        name = fmt::format("{} ({})", plain_function(inlined), place);
      } else if (around != functions.end() && around->second.start <= address) {
        name = plain_function(around->second.name);
      } else {
        name = fmt::format("{}+{:#x}", file_name(path), address);
      }
      name = printable(name);
    }
  }
  return names;
}

}  // namespace mpibench::recognise
