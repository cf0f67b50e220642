#include "tune/settings_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/tuning.hpp"
#include "run/output_paths.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpibench::tune {
namespace {

using analysis::Tuning;

bool is_sourced(const std::filesystem::path& path) {
  return std::ranges::any_of(split(read_file(path, 1 << 24), '\n'), [](const std::string& line) {
    constexpr std::string_view start = "export ";
    const size_t equals = line.find('=');
    if (!line.starts_with(start) || equals == std::string::npos) return false;
    const char* value = std::getenv(line.substr(start.size(), equals - start.size()).c_str());
    return value != nullptr && line.substr(equals + 1) == shell_word(value);
  });
}

std::string text_of(const Tuning& tuning, const std::vector<std::string>& subjects,
                    const Environment& environment) {
  std::string text = as_comment(fmt::format(
      "Written by `mpibench tune`, for {} on {} and {}. It adds to the settings that were in force "
      "then.",
      tuning.mpi_library, plural(tuning.ranks, "rank"), plural(tuning.nodes, "node")));
  text += as_comment(report::answer_of(tuning));
  if (tuning.outcome != Tuning::Outcome::confirmed) {
    for (const Tuning::Item& setting : tuning.settings) text += as_comment(setting.name);
    return text;
  }
  return text + environment.exports([&](const std::string& subject) {
    const auto& [name, effect] =
        tuning.settings.at(std::ranges::find(subjects, subject) - subjects.begin());
    return as_comment(name + ": " +
                      (effect.sets > 0 ? report::effect_words(effect)
                                       : "the budget left no time to measure its own share"));
  });
}

}  // namespace

void check_settings_file(const std::filesystem::path& path, bool force) {
  refuse_if_input(path);
  if (exists(path) && !is_regular_file(path)) throw InputError(path.string() + ": is not a file");
  if (has_content(path) && is_sourced(path)) {
    throw InputError(path.string() +
                     ": sets variables that are in force now, and a new file would only add to "
                     "them; give another --output");
  }
  if (has_content(path) && !force)
    throw FileExists(path.string() + ": exists already; --force overwrites it");
  run::check_writable(path);
}

std::filesystem::path write_settings_file(const Tuning& tuning,
                                          const std::vector<std::string>& subjects,
                                          const Environment& environment, bool force) {
  const std::filesystem::path wanted = tuning.file;
  std::filesystem::path path = wanted;
  for (int next = 2; !force && has_content(path); ++next)
    path.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), next, wanted.extension().string()));
  replace_file(path, text_of(tuning, subjects, environment));
  return path;
}

}  // namespace mpibench::tune
