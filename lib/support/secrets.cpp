#include "support/secrets.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "support/text.hpp"
#include "support/word_list.hpp"

namespace mpibench {
namespace {

constexpr WordList tuning_prefixes(
    "OMPI_MCA_btl OMPI_MCA_pml OMPI_MCA_mtl OMPI_MCA_coll OMPI_MCA_osc OMPI_MCA_mpi_ OMPI_MCA_smsc "
    "OMPI_MCA_mpool OMPI_MCA_rcache OMPI_MCA_hwloc OMPI_MCA_rmaps OMPI_MCA_op_ OMPI_MCA_opal_ "
    "MPICH_ MPIR_CVAR_ I_MPI_ MV2_ MVP_ UCX_ UCC_ FI_ PSM2_ PSM3_ HCOLL_");
/// Launchers pass addresses and ids that differ from job to job under the same prefixes.
constexpr WordList launchers_parts("uuid _uri hydra pmi");

constexpr WordList credential_parts(
    "token secret passw passphrase passcode auth cred license cookie");
constexpr WordList credential_endings("pass pw pwd key keys psk");
/// InfiniBand's partition, queue and memory keys are plain numbers.
constexpr WordList harmless_namesakes("pkey qkey rkey bypass");

/// A setting whose name ends in one of these takes names or paths: UCX_TLS, btl_tcp_if_include.
constexpr WordList takes_names(
    "accelerator action affinity algo algorithm alloc allocator arch bind binding btl btls cell "
    "class cls coll component compute dev device devices dir directory domain exclude fabric "
    "fabrics file filename files flags hca hooks hostname hwloc iface include interface io kind "
    "layout level library list map mapping mechanism method methods mode model module modules "
    "monitor mpool mtl mtls netmod nic op order osc path pattern places pml policy preload prio "
    "progress proto protocol protos provider queues rcache rmaps safety schedule scheme shm smsc "
    "strategy thresh tls topology transport transports tune type types verbose");
constexpr WordList switches(
    "all auto default disable disabled enable enabled false inf n no none off on true try y yes");
constexpr WordList unit_suffixes("b k kb kib m mb mib g gb gib t tb ns us ms s");

std::vector<std::string> parts_of(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  return boost::split(parts, lower(text), boost::is_any_of(separators));
}

/// "32k", "0x8001", "auto", or a list of such.
bool is_numbers_or_switches(std::string_view value) {
  return std::ranges::all_of(parts_of(value, ".,:;@- "), [](std::string_view part) {
    const bool is_hex = part.starts_with("0x");
    const size_t end = is_hex ? part.find_first_not_of("0123456789abcdef", 2)
                              : part.find_first_not_of("0123456789");
    constexpr size_t longest_number = 20;
    return part.size() <= longest_number &&
           (end == part.npos || (end > 0 && unit_suffixes.has(part.substr(end))) ||
            switches.has(part));
  });
}

}  // namespace

std::string setting_name(const std::string& variable) {
  return variable.starts_with("OMPI_MCA_") ? variable.substr(9) : variable;
}

bool names_a_credential(std::string_view name) {
  return credential_parts.has_part_of(lower(name)) ||
         std::ranges::any_of(parts_of(name, "_-0123456789"), [](const std::string& word) {
           return credential_endings.has_end_of(word) && !harmless_namesakes.has(word);
         });
}

bool is_tuning_variable(std::string_view name) {
  return tuning_prefixes.has_start_of(name) && !launchers_parts.has_part_of(lower(name)) &&
         !names_a_credential(name);
}

std::string public_value(std::string_view name, std::string_view value,
                         const std::map<std::string, std::string>& value_names) {
  if (names_a_credential(name)) return hidden_text;
  const auto is_it = [&](const auto& choice) { return choice.second == value; };
  if (is_numbers_or_switches(value) || std::ranges::any_of(value_names, is_it))
    return std::string(value);
  return takes_names.has(parts_of(name, "_").back()) ? without_logins(value) : hidden_text;
}

std::string without_logins(std::string_view text) {
  std::string kept;
  for (size_t scheme = 0; (scheme = text.find("://")) != text.npos;) {
    kept += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    std::string_view url = text.substr(0, text.find_first_of(" \t\n;"));
    text.remove_prefix(url.size());
    const size_t at = url.rfind('@'), query = url.find('?');
    if (at != url.npos) kept += hidden_text;
    if (at != url.npos && query < at) continue;  // either may be a part of the other
    const size_t host = at == url.npos ? 0 : at;
    kept += url.substr(host, query - host);
    if (query != url.npos) kept += '?' + std::string(hidden_text);
  }
  return kept += text;
}

}  // namespace mpibench
