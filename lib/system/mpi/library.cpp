#include "system/mpi/library.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <vector>

#include "mpibench/mpi.hpp"
#include "support/text.hpp"

namespace mpibench::mpi {
namespace {

/// Null in a build from source. See apps/archive/main.cpp.
const char* const* word_of_starter() {
  return static_cast<const char* const*>(find_call("mpibench_lack_of_mpi"));
}

std::string version_text() {
  if (!why_no_library().empty()) return "no MPI library";
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  PMPI_Get_library_version(text.data(), &length);
  return text.data();
}

std::string single_spaced(const std::string& text) {
  std::vector<std::string> words = split(printable(text), ' ');
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace

bool is_chosen_at_start() { return word_of_starter() != nullptr; }

std::string why_no_library() { return is_chosen_at_start() ? *word_of_starter() : ""; }

std::string library_description() { return single_spaced(version_text()); }

std::string library_name() {
  // "Open MPI v4.1.4, package: ..." or "MPICH Version:\t4.0.2\n..."
  const std::string text = version_text();
  std::vector<std::string> words =
      split(single_spaced(text.substr(0, text.find_first_of(",\n"))), ' ');
  std::erase_if(words, [](const std::string& word) {
    return word == ":" || lower(word) == "version" || lower(word) == "version:";
  });
  for (std::string& word : words) {
    if (word.size() > 1 && word[0] == 'v' && word[1] >= '0' && word[1] <= '9') word.erase(0, 1);
  }
  return join(words, " ");
}

std::string library_file() {
  Dl_info found{};
  ::dladdr(find_call("PMPI_Initialized"), &found);
  return found.dli_fname != nullptr ? found.dli_fname : "";
}

bool library_is(const std::string& name, const std::string& from, const std::string& before) {
  static const std::string own = natural_key(library_name());
  return natural_key(name + ' ' + from) <= own && own < natural_key(name + ' ' + before);
}

}  // namespace mpibench::mpi
