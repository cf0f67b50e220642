#include "scenario/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "scenario/experiment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::scenario {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_list_file_bytes = 64 << 20;

fs::path shipped_folder() {
  return installed(MPIBENCH_SCENARIOS_FROM_BIN, MPIBENCH_SCENARIOS_FROM_LIB);
}

Value::Integers parse_integers(std::string_view text, const std::string& path) {
  constexpr std::string_view separators = " \t\r\n,;#";
  std::vector<std::int64_t> numbers;
  for (size_t at = 0; at < text.size();) {
    const size_t end =
        std::min(text.find_first_of(text[at] == '#' ? "\n" : separators, at), text.size());
    if (text[at] != '#' && end > at) {
      const auto read = std::from_chars(&text[at], text.data() + end, numbers.emplace_back());
      if (read.ec != std::errc() || read.ptr != text.data() + end) {
        throw InputError(fmt::format("{}:{}: '{}' is not a whole number", path,
                                     std::ranges::count(text.substr(0, at), '\n') + 1,
                                     printable(text.substr(at, std::min<size_t>(end - at, 40)))));
      }
    }
    at = std::max(end, at + 1);
  }
  if (numbers.empty()) throw InputError(path + ": holds no numbers");
  return std::make_shared<const std::vector<std::int64_t>>(std::move(numbers));
}

bool has_own_format(const std::string& key) {
  return std::ranges::any_of(all_experiments(), [&](const Experiment* experiment) {
    const auto found = std::ranges::find(experiment->parameters, key, &Parameter::name);
    return found != experiment->parameters.end() && found->load != nullptr;
  });
}

}  // namespace

const std::string& Files::read(const std::string& path, std::int64_t limit) {
  if (std::error_code ignored; leaves_pipes && !fs::is_regular_file(path, ignored))
    throw InputError(path + ": is no regular file");
  if (!texts.contains(path)) texts.emplace(path, read_input(path, limit));
  return texts.at(path);
}

Value with_files_read(const Value& value, const fs::path& folder, Files& files) {
  if (!value.is_list() && !value.is_table()) return value;
  if (const Value* name = value.is_table() ? value.find("file") : nullptr) {
    value.allow_only({"file"});
    if (has_own_format(value.key())) return value.with(name->text());
    const std::string path = (folder / name->text()).string();
    try {
      return value.with(parse_integers(files.read(path, max_list_file_bytes), path));
    } catch (const InputError& error) {
      value.fail(error.what());
    }
  }
  std::vector<Value> parts = value.is_list() ? value.items() : value.members();
  for (Value& part : parts) part = with_files_read(part, folder, files);
  return value.is_list() ? value.with(std::move(parts)) : value.with(Value::Members{parts});
}

void load_files(Value& table, const std::vector<Parameter>& keys, Files& files) {
  const auto read = [&](const Value& name) -> std::string_view {
    // The source of a flag's value is "--set", which lies in no folder.
    const fs::path path = fs::path(*name.place().source).parent_path() / name.text();
    return name.blame([&] { return std::string_view(files.read(path, max_list_file_bytes)); });
  };
  for (const Parameter& key : keys) {
    const Value* written = table.find(key.name);
    if (written != nullptr && key.load != nullptr) table.set(key.name, key.load(*written, read));
  }
}

std::vector<Shipped> shipped_scenarios() {
  std::vector<Shipped> all;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(shipped_folder(), ignored)) {
    if (entry.path().extension() != ".toml") continue;
    std::string comment;
    std::getline(std::ifstream(entry.path()), comment);
    comment.erase(0, comment.find_first_not_of("# "));
    all.push_back({entry.path().stem().string(), comment});
  }
  std::ranges::sort(all, {}, &Shipped::name);
  return all;
}

bool is_shipped(const std::string& path) {
  return fs::path(path).parent_path().string().ends_with("/mpibench/scenarios");
}

std::string locate_scenario(const std::string& name_or_path) {
  std::error_code ignored;
  const bool is_file =
      fs::exists(name_or_path, ignored) && !fs::is_directory(name_or_path, ignored);
  // A user's program may well be called `transpose` or `halo`.
  if (is_file && !is_program(name_or_path)) return name_or_path;
  std::vector<std::string> names;
  for (const Shipped& shipped : shipped_scenarios()) {
    if (shipped.name == lower(name_or_path)) return shipped_folder() / (shipped.name + ".toml");
    names.push_back(shipped.name);
  }
  if (fs::is_regular_file(name_or_path + ".toml", ignored)) return name_or_path + ".toml";
  if (is_file) throw InputError(fmt::format("--scenario: {} is a program", name_or_path));
  if (fs::is_directory(name_or_path, ignored)) {
    throw InputError(fmt::format("--scenario: {} is a folder; name a file", name_or_path));
  }
  if (name_or_path.find_first_of("/.") != std::string::npos) {
    throw InputError(fmt::format("--scenario: {}: no such file", name_or_path));
  }
  throw InputError("--scenario: no such file, and " +
                   unknown_name("scenario", name_or_path, names));
}

}  // namespace mpibench::scenario
