#include "run/idle_settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/word_list.hpp"

namespace mpibench::run {
namespace {

constexpr WordList setting_prefixes("OMPI_MCA_ MPIR_CVAR_ UCX_");
/// The launcher reads or sets these, and the ranks' library need not know them.
constexpr WordList launchers_settings(
    "orte_ prte_ pmix ess plm ras rmaps rml oob odls iof routed grpcomm errmgr hwloc_ mca_ "
    "shmem_RUNTIME initial_wdir num_ cpu_type PREFIXES mpi_oversubscribe MPIR_CVAR_CH3_INTERFACE");
/// Environment modules set these to say where UCX is.
constexpr WordList places_of_ucx("_DIR _HOME _ROOT _PREFIX _PATH _LIB _INC _INCLUDE _BIN _VERSION");

std::string value_in(const mpi::LibrarySettings& library, const std::string& name) {
  return library.variables.contains(name) ? library.variables.at(name).value : "";
}

/// Its lines are `name = value`, or `--mca name value` in a file for --tune.
void add_parameter_file(const std::string& path, results::Pairs& given) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    line.erase(std::min(line.find('#'), line.size()));
    if (const size_t equals = line.find('='); !trim(line).starts_with('-') && equals != line.npos) {
      given.try_emplace("OMPI_MCA_" + std::string(trim(line.substr(0, equals))),
                        trim(line.substr(equals + 1)));
    }
    std::istringstream words(line);
    for (std::string word, name, value; words >> word;) {
      if (word.ends_with("-mca") && words >> name >> std::quoted(value))
        given.try_emplace("OMPI_MCA_" + name, value);
    }
  }
}

/// Open MPI passes over a forced algorithm or a rules file in silence.
std::optional<std::string> why_no_rule(const std::string& name, const std::string& value,
                                       const mpi::LibrarySettings& library) {
  constexpr std::string_view mark = "_algorithm";
  const size_t at = name.find(mark);
  const bool is_file = name == "coll_tuned_dynamic_rules_filename";
  const bool forces =
      name.starts_with("coll_tuned_") && at != name.npos && !name.ends_with("_requests");
  if (!is_file && !forces) return std::nullopt;
  if (value_in(library, "coll_tuned_use_dynamic_rules") == "0")
    return "it needs coll_tuned_use_dynamic_rules=1";
  if (is_file) {
    return value.empty() || std::ifstream(value) ? std::nullopt
                                                 : std::optional("the file can't be read");
  }
  const std::string algorithm = name.substr(0, at + mark.size());
  if (name != algorithm && value_in(library, algorithm) == "0") return "it needs " + algorithm;
  return std::nullopt;
}

/// Why no message of the launch meets what this setting of Open MPI or UCX tunes.
std::optional<std::string> why_unused(const std::string& name, const WordList& closed,
                                      std::int64_t ranks, std::int64_t nodes) {
  const std::string component = name.substr(0, name.find('_', name.find('_') + 1));
  if (closed.has(component)) return "Open MPI did not use its component " + component;
  if (name.starts_with("UCX_") && closed.has("pml_ucx") &&
      (closed.has("osc_ucx") || name.starts_with("UCX_RNDV_")))
    return "Open MPI did not send through UCX";
  if (component == "coll_han" && nodes == 1) return "`han` works only across nodes";
  // A transport's other settings may act without it, as its progress thread does.
  constexpr WordList shapes_messages("_limit _size _length buf _links _mechanism");
  if (!name.starts_with("btl_") || !shapes_messages.has_end_of(name)) return std::nullopt;
  if (closed.has("pml_ob1")) return "Open MPI sent through UCX or an MTL, and not through a BTL";
  const bool has_shared_memory = !closed.has("btl_vader") || !closed.has("btl_sm");
  if (component == "btl_tcp" && nodes == 1 && has_shared_memory)
    return "all ranks were on one node, and sent through shared memory";
  if ((component == "btl_vader" || component == "btl_sm") && nodes == ranks)
    return "no two ranks shared a node";
  return std::nullopt;
}

bool is_unknown_to_ucx(const std::string& name, const mpi::LibrarySettings& library) {
  return name.starts_with("UCX_") && library.variables.contains("UCX_TLS") &&
         !library.variables.contains(name) && !places_of_ucx.has_end_of(name);
}

/// The value without this setting, where it shows that the setting was not taken. It doesn't for
/// "yes", "4k" or MPICH's algorithms, which may be other words for the default.
std::optional<std::string> telling_default(const std::string& name, const std::string& wanted,
                                           const mpi::LibrarySettings& library) {
  if (!library.variables.contains(name) || library.defaults_of_changed.contains(name))
    return std::nullopt;
  const mpi::ControlVariable& variable = library.variables.at(name);
  const bool is_number = !wanted.empty() && std::ranges::all_of(wanted, ::isdigit);
  const bool can_tell = !variable.value.empty() && (is_number || name.ends_with("_algorithm"));
  return can_tell ? std::optional(variable.value) : std::nullopt;
}

}  // namespace

results::Pairs environment() {
  results::Pairs variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != text.npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

results::Pairs given_settings(const mpi::LibrarySettings& library) {
  results::Pairs given = environment();
  // The one that wins comes first.
  for (const char* list :
       {"mca_base_envar_file_prefix", "mca_base_param_file_prefix", "mca_base_param_files"}) {
    std::string paths = value_in(library, list);
    std::ranges::replace(paths, ':', ',');
    for (const std::string& path : split(paths, ',')) {
      if (std::error_code absent; std::filesystem::is_regular_file(path, absent))
        add_parameter_file(path, given);
    }
  }
  std::erase_if(given, [](const auto& setting) {
    const std::string& name = setting.first;
    return !setting_prefixes.has_start_of(name) || names_a_credential(name) ||
           launchers_settings.has_start_of(setting_name(name));
  });
  return given;
}

results::Pairs idle_settings(const results::Pairs& given, const mpi::LibrarySettings& library,
                             std::int64_t ranks, std::int64_t nodes) {
  results::Pairs idle;
  for (const auto& [variable, value] : given) {
    const std::string name = setting_name(variable);
    const auto known = library.variables.find(name);
    auto cause = mpi::why_not_taken(variable, value,
                                    known == library.variables.end() ? nullptr : &known->second,
                                    telling_default(name, value, library));
    if (is_unknown_to_ucx(name, library))
      cause = "UCX has no such setting, or lacks its module here";
    if (!cause) cause = why_unused(name, WordList(library.closed_components), ranks, nodes);
    if (!cause) cause = why_no_rule(name, value, library);
    if (cause) idle[name + '=' + public_value(name, value)] = *cause;
  }
  return idle;
}

}  // namespace mpibench::run
