#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "mpibench/parameter.hpp"

namespace mpibench::scenario {

/// The files that a plan is made from, by path. Rank 0 reads them and hands the texts to the other
/// ranks, so no shared file system is needed.
struct Files {
  const std::string& read(const std::string& path, std::int64_t limit);

  std::map<std::string, std::string> texts;
  /// Refuses all but regular files. For a trial read, since a pipe can be read only once.
  bool leaves_pipes = false;
};

/// Replaces each `{ file = "..." }` by the whole numbers in that file, which is found from
/// `folder`.
Value with_files_read(const Value& value, const std::filesystem::path& folder, Files& files);

/// Loads those of a benchmark's keys that read files in a format of their own.
void load_files(Value& table, const std::vector<Parameter>& keys, Files& files);

struct Shipped {
  std::string name;
  std::string summary;
};
std::vector<Shipped> shipped_scenarios();
/// Goes by the path alone, so that all ranks agree wherever mpibench is installed.
bool is_shipped(const std::string& path);

/// The path of a scenario file, or of the shipped scenario of that name.
std::string locate_scenario(const std::string& name_or_path);

}  // namespace mpibench::scenario
