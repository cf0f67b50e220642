#include "cli/destination.hpp"

#include <cstdlib>
#include <filesystem>

#include "report/recognition.hpp"
#include "support/files.hpp"

namespace mpibench::cli {
namespace {

/// Whether other programs write there too, so that we must append and not replace.
bool is_shared_stream(const std::string& path) {
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  std::error_code absent;
  return path == "/dev/stdout" || path == "/dev/stderr" ||
         (summary != nullptr &&
          (path == summary || std::filesystem::equivalent(path, summary, absent)));
}

}  // namespace

void Destination::declare(Flags& flags, const std::string& help) {
  flags.option("--output", "FILE", path, help);
  flags.flag("--force", force,
             holds == Holds::report ? "Replace that file even if it is no earlier report"
                                    : "Replace that file");
}

void Destination::check() const {
  refuse_if_input(path);
  if (force || is_shared_stream(path) || !has_content(path)) return;
  if (holds == Holds::source_code)
    throw FileExists(path + ": exists already; --force overwrites it");
  if (!report::holds_report(path))
    throw FileExists(path + ": exists already, and is no earlier report; --force overwrites it");
}

void Destination::write(const std::string& text) const {
  if (path.empty()) return emit(text);
  check();
  OutputFile file(path,
                  is_shared_stream(path) ? OutputFile::Mode::append : OutputFile::Mode::overwrite);
  file.write(text);
  file.close();
}

}  // namespace mpibench::cli
