#include "report/reproduce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

using Words = std::vector<std::string>;

std::string regex_literal(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string one_or_both(const std::string& a, const std::string& b, const char* separator) {
  return a == b ? a : a + separator + b;
}

}  // namespace

std::string setting_against(const analysis::Inversion& inversion) {
  using enum analysis::Inversion::Cause;
  const results::Row& row = *inversion.bound;
  const bool open_mpi = row.mpi_library.starts_with("Open MPI");
  const bool before_5 = open_mpi && row.mpi_library < "Open MPI 5";
  const std::string eager = std::to_string(2 * row.bytes + 1024);
  if (inversion.cause == single_copy) {
    if (before_5) return "OMPI_MCA_btl_vader_single_copy_mechanism=none";
    if (open_mpi) return "OMPI_MCA_smsc=^cma,xpmem,knem";
    if (row.mpi_library.starts_with("MPICH"))
      return "MPIR_CVAR_CH4_CMA_ENABLE=0 UCX_TLS=^cma,xpmem,knem";
  }
  if (inversion.cause == unknown) return "";
  if (!open_mpi) return "UCX_RNDV_THRESH=" + eager;
  std::string network = fmt::format("OMPI_MCA_btl_tcp_eager_limit={0} UCX_RNDV_THRESH={0}", eager);
  if (row.nodes > 1 || row.bytes > analysis::largest_eager_in_a_node) return network;
  return fmt::format("OMPI_MCA_btl_{}_eager_limit={} {}", before_5 ? "vader" : "sm", eager,
                     network);
}

std::string testing_command(const analysis::Inversion& inversion,
                            const results::Declared& declared) {
  const std::string launch = reproducing_command(*inversion.bound, *inversion.winner, declared);
  const std::string setting = setting_against(inversion);
  std::string command = "mpibench race --side " + shell_word("now=" + launch);
  if (setting.empty()) return command;
  // After `mpirun -np N`, so that it reaches the ranks on every node.
  std::string changed = launch;
  changed.insert(changed.find(" mpibench"), " env " + setting);
  return command + " --side " + shell_word("changed=" + changed);
}

std::string reproducing_command(const results::Row& a, const results::Row& b,
                                const results::Declared& declared) {
  results::Pairs params = a.params.pairs();
  Words words{"mpirun", "-np", std::to_string(a.ranks), "mpibench"};
  const auto add = [&](const std::string& flag, const std::string& value) {
    words.insert(words.end(), {flag, shell_word(value)});
  };
  if (a.nodes > 1) add("--expect-nodes", std::to_string(a.nodes));
  if (!a.thread_level.empty() && a.thread_level != "single") {
    add("--thread-level", a.thread_level);
  }
  if (std::ranges::any_of(params, [](const auto& pair) { return pair.second.starts_with('#'); })) {
    words[2] = std::to_string(std::max(a.ranks, a.world_ranks));
    add("--scenario", a.scenario);
    add("--filter",
        fmt::format("^{}/({})$", regex_literal(a.benchmark), one_or_both(a.method, b.method, "|")));
    return join(words, " ");
  }
  add("--experiment", a.experiment);
  // The command would otherwise get today's default, where the row means the key's fallback.
  for (const Parameter& key : declared.parameters) {
    if (key.preferred != nullptr) params.try_emplace(key.name, declared.defaults.at(key.name));
  }
  for (const auto& [key, value] : params) add("--set", fmt::format("{}={}", key, value));
  if (declared.takes_sizes(a.params)) {
    add("--set", "sizes=" + one_or_both(std::to_string(a.bytes), std::to_string(b.bytes), ","));
  }
  add("--set", "methods=" + one_or_both(a.method, b.method, ","));
  return join(words, " ");
}

}  // namespace mpibench::report
