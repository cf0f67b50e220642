#include "system/mpi/ucx_settings.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace mpibench::mpi {

std::set<std::string> ucx_setting_names() {
  void* ucx = ::dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (ucx == nullptr) return {};
  const auto load_transports =
      reinterpret_cast<int (*)(void**, unsigned*)>(::dlsym(ucx, "uct_query_components"));
  const auto print = reinterpret_cast<void (*)(FILE*, const char*, int, void*)>(
      ::dlsym(ucx, "ucs_config_parser_print_all_opts"));
  void* tables = ::dlsym(ucx, "ucs_config_global_list");
  if (load_transports == nullptr || print == nullptr || tables == nullptr) return {};

  void* transports = nullptr;
  unsigned count = 0;
  load_transports(&transports, &count);
  char* printed = nullptr;
  size_t length = 0;
  FILE* stream = ::open_memstream(&printed, &length);
  constexpr int values_docs_and_hidden = 1 | 4 | 8;  // as `ucx_info -f -a`
  print(stream, "UCX_", values_docs_and_hidden, tables);
  std::fclose(stream);
  std::string text(printed, length);
  std::free(printed);

  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  std::set<std::string> names;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word.starts_with("UCX_")) names.insert(word);
  }
  return names;
}

}  // namespace mpibench::mpi
