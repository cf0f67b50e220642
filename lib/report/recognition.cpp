#include "report/recognition.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <regex>
#include <string>

namespace mpibench::report {
namespace {

constexpr std::array openings{
    // JSON; a manifest and a race's index are indented by one space. Then that of `export`.
    R"(\{\n  "schema": \d+,\n)",
    R"(\{\n  "context": \{[^}]*"executable": "mpibench",[^]*"mpibench_version")",
    R"(<\?xml .*\n<testsuites>\n +<testsuite name=".*mpibench")",
    // The CSV of `compare` and of `score`.
    "benchmark,experiment,method,params,ranks,bytes,verdict,",
    "system,mpi_library,rank,kind,",
    // Text and Markdown: `advise`, with a profile, and `table`.
    "(==|##) (What to use on |In detail, on |No advice: )",
    R"((### .*\n\n)*[^#].* ran for [^]{1,40} on \d+ ranks?[:,] )",
    R"((==|##) [^]{1,300}, \d+\s+launch(es)?\n\n)",
    // `compare` and `ab`, `race`, `history`, `links` and `score`.
    R"( +baseline +candidate\n|### (Passed|Failed|Undecided): \w)",
    R"((==|###) \S+ against \S+(\n\n  |, \w))",
    R"((\d+ points? .*, first in launch \d+\. )*(Too few launches to|(No|\d+) changes? of over))",
    "(### )?Links of .*: ",
    R"((### )?Scores\n\n)",
};

}  // namespace

bool holds_report(const std::filesystem::path& path) {
  std::string start(2000, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return std::ranges::any_of(openings, [&](const char* opening) {
    return std::regex_search(start, std::regex(opening), std::regex_constants::match_continuous);
  });
}

}  // namespace mpibench::report
