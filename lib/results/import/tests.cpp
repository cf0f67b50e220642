#include "results/import/tests.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "mpibench/error.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

struct Known {
  /// In lower case. OSU's are without "MPI" and "Test".
  const char* title;
  const char *benchmark, *experiment, *method, *params;
};

// clang-format off
constexpr auto known_to_osu = std::to_array<Known>({
    {"latency", "osu_latency", "latency", "send", ""},
    {"latency persistent", "osu_latency_persistent", "latency", "persistent", ""},
    {"multi latency", "osu_multi_lat", "latency", "send", "barrier=true;over_pairs=mean;pairs=all"},
    {"bandwidth", "osu_bw", "bandwidth", "isend", ""},
    {"bandwidth persistent", "osu_bw_persistent", "bandwidth", "persistent", ""},
    {"bi-directional bandwidth", "osu_bibw", "bandwidth", "isend", "direction=both"},
    {"bi-directional bandwidth persistent", "osu_bibw_persistent", "bandwidth", "persistent", "direction=both"},
    {"multiple bandwidth / message rate", "osu_mbw_mr", "bandwidth", "isend", "barrier=true;over_pairs=mean;pairs=all"},
    {"put latency", "osu_put_latency", "rma", "lock_flush", ""},
    {"get latency", "osu_get_latency", "rma", "lock_flush", "operation=get"},
    {"put bandwidth", "osu_put_bw", "rma", "lock_flush", "window=64"},
    {"get bandwidth", "osu_get_bw", "rma", "lock_flush", "operation=get;window=64"},
    {"put bi-directional bandwidth", "osu_put_bibw", "rma", "pscw", "direction=both;window=64"},
    {"accumulate latency", "osu_acc_latency", "rma", "lock_flush", "operation=accumulate;type=i8"},
    {"get_accumulate latency", "osu_get_acc_latency", "rma", "lock_flush", "lock=exclusive;operation=get_accumulate;type=i8"},
    {"fetch_and_op latency", "osu_fop_latency", "rma", "lock_flush", "operation=fetch_and_op;type=i8"},
    {"compare_and_swap latency", "osu_cas_latency", "rma", "lock_flush", "operation=compare_and_swap;type=i8"},
});

constexpr auto known_to_imb = std::to_array<Known>({
    {"pingpong", "osu_latency", "latency", "send", ""},
    {"pingping", "imb_pingping", "latency", "pingping", ""},
    {"sendrecv", "imb_sendrecv", "chain", "sendrecv", ""},
    {"exchange", "imb_exchange", "chain", "isend_recv", "direction=both"},
    {"uniband", "imb_uniband", "bandwidth", "isend", "pairs=all"},
    {"biband", "imb_biband", "bandwidth", "isend", "direction=both;pairs=all"},
    // Their size is what each rank gets, or in old releases the whole vector.
    {"reduce_scatter", "imb_reduce_scatter", "collective", "blocking", "operation=reduce_scatter;type=f32"},
    {"reduce_scatter_block", "imb_reduce_scatter_block", "collective", "blocking", "operation=reduce_scatter_block;type=f32"},
});
// clang-format on

std::string fact(const Listing& listing, const std::string& name) {
  return listing.facts.contains(name) ? listing.facts.at(name) : "";
}

std::optional<Test> look_up(std::span<const Known> table, const std::string& title) {
  const auto found = std::ranges::find(table, title, &Known::title);
  if (found == table.end()) return std::nullopt;
  return Test{found->benchmark, found->experiment, found->method, parse_pairs(found->params)};
}

std::optional<Test> collective_test(const std::string& operation, const std::string& method) {
  static const std::regex moves("barrier|bcast|(all)?gatherv?|scatterv?|alltoall[vw]?"),
      reduces("(all)?reduce|reduce_scatter(_block)?");
  if (!std::regex_match(operation, moves) && !std::regex_match(operation, reduces))
    return std::nullopt;
  Test test{"osu_" + operation, "collective", method};
  if (operation != "allreduce") test.params["operation"] = operation;
  if (std::regex_match(operation, reduces)) test.params["type"] = "i8";
  if (method == "persistent") test.benchmark += "_persistent";
  if (method == "nonblocking")
    std::tie(test.benchmark, test.params["overlap"]) = std::pair("osu_i" + operation, "true");
  return test;
}

std::optional<Test> osu_collective(const std::string& title) {
  static const std::regex form(
      "(non-blocking )?([a-z_-]+)(?: personalized exchange)?( persistent)? latency");
  std::smatch parts;
  if (!std::regex_match(title, parts, form)) return std::nullopt;
  std::string operation = parts[2] == "broadcast" ? "bcast" : parts.str(2);
  std::erase(operation, '-');
  return collective_test(operation, parts[1].matched   ? "nonblocking"
                                    : parts[3].matched ? "persistent"
                                                       : "blocking");
}

void set_type(Test& test, const std::string& mpi_name) {
  const Pairs ours{{"mpi_char", "i8"},
                   {"mpi_signed_char", "i8"},
                   {"mpi_int", "i32"},
                   {"mpi_float", "f32"},
                   {"mpi_double", "f64"}};
  const std::string type =
      ours.contains(mpi_name) ? ours.at(mpi_name) : join(split(mpi_name, ';'), "");
  // The default is left out.
  const bool is_default =
      test.experiment == "collective" && test.params.contains("type") && type == "i32";
  test.params["type"] = type;
  if (is_default) test.params.erase("type");
}

/// A program's default datatype keeps the scenario's key, though it changed between versions.
void apply_osu_type(Test& test, const Listing& listing, bool all_types) {
  const std::string type = fact(listing, "datatype");
  const bool sums = test.experiment == "collective" && test.params.contains("type");
  if (type.empty() && sums) {
    test.remark = "the file does not say which type it summed";
  } else if (type == "mpi_int" && sums && !all_types && !listing.version.starts_with("7.4")) {
    test.remark = "it summed MPI_INT";
  } else if (!type.empty() && type != "mpi_char") {
    set_type(test, type);
  }
}

/// Another synchronisation than the program's default is a benchmark of its own.
void apply_synchronisation(Test& test, const Listing& listing) {
  const std::map<std::string, std::pair<std::string, std::string>> forms{
      {"mpi_win_flush", {"flush", "lock_flush"}},
      {"mpi_win_fence", {"fence", "fence_reopen"}},
      {"mpi_win_post/start/complete/wait", {"pscw", "pscw"}},
      {"mpi_win_lock/unlock", {"lock", "lock_unlock"}},
      {"mpi_win_lock_all/unlock_all", {"lock_all", "lock_all"}},
      {"mpi_win_flush_local", {"flush_local", "flush_local"}}};
  const auto form = forms.find(fact(listing, "synchronization"));
  if (form == forms.end()) throw Unknown("names no synchronisation that is known");
  const auto& [suffix, method] = form->second;
  if (method != test.method) {
    test.benchmark += '_' + suffix;
    test.method = method;
    test.params.erase("lock");
    if ((suffix == "fence" || suffix == "pscw") && !test.params.contains("window"))
      test.params["direction"] = "alternate";
  }
  if (const std::string made = fact(listing, "window creation");
      (made == "mpi_win_create" && !test.params.contains("memory")) ||
      made == "mpi_win_create_dynamic")
    test.params["window_creation"] = made.substr(8);
}

void apply_memory(Test& test, const Listing& listing, std::string memory) {
  const Pairs names{{"h", "host"},
                    {"d", "device"},
                    {"m", "managed"},
                    {"md", "managed"},
                    {"mh", "managed_on_host"}};
  const std::string accelerator = fact(listing, "accelerator");
  if (std::vector<std::string> ends = split(fact(listing, "buffers"), ' '); !ends.empty()) {
    for (std::string& end : ends) end = names.contains(end) ? names.at(end) : end;
    memory = ends.front() == ends.back() ? ends.front() : join(ends, "-");
  } else if (test.experiment == "collective" && !accelerator.empty()) {
    memory = accelerator == "managed" ? "managed" : "device";
  } else if (memory.empty() && !accelerator.empty()) {
    throw InputError(
        "does not say which of its buffers were on the device; give --memory, such as device for D "
        "D");
  }
  if (!memory.empty() && memory != "host") test.params["memory"] = memory;
}

Test osu_test(const Listing& listing, bool all_types, const std::string& memory) {
  const std::string name = join(words_of(lower(listing.test)), " ");
  const std::string title =
      name.starts_with("mpi ") || name.starts_with("mpi_") ? name.substr(4) : "";
  std::optional<Test> test = look_up(known_to_osu, title);
  if (!test) test = osu_collective(title);
  if (!test || listing.facts.contains("neighbors"))
    throw Unknown("is not a test that mpibench knows");

  if (!listing.readings.empty() && listing.readings[0].figures.contains("transmitsize"))
    throw Unknown("sent a derived datatype that the file does not describe");

  if (test->experiment != "collective" && !test->params.contains("pairs")) test->ranks = 2;
  if (listing.facts.contains("pairs")) test->ranks = 2 * std::stoll(fact(listing, "pairs"));
  if (const std::string window = fact(listing, "window"); !window.empty() && window != "64")
    test->params["window"] = window;
  apply_memory(*test, listing, memory);
  if (test->experiment == "rma") apply_synchronisation(*test, listing);
  apply_osu_type(*test, listing, all_types);
  return *test;
}

/// Flags that change what is measured go into `params`.
void apply_imb_command(Test& test, const Listing& listing) {
  const std::vector<std::string> words = words_of(fact(listing, "command"));
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string value = join(split(words[i + 1], ';'), "");
    for (const std::string flag :
         {"off_cache", "root_shift", "sync", "imb_barrier", "contig_type", "msg_pause", "map"}) {
      if (words[i] == '-' + flag) test.params["imb_" + flag] = value;
    }
    if (words[i] == "-window_size" && test.experiment == "bandwidth" && value != "64")
      test.params["window"] = value;
  }
}

Test imb_test(const Listing& listing) {
  const std::string part = fact(listing, "part"), title = lower(listing.test);
  std::optional<Test> test = look_up(known_to_imb, title);
  if (!test) test = collective_test(title, "blocking");
  if (!test || (!part.empty() && !part.starts_with("mpi-1") && !part.starts_with("mpi1")))
    throw Unknown("is not a test that mpibench knows");
  if (lower(part + fact(listing, "command")).find("mpi1-gpu") != std::string::npos ||
      part.find("gpu") != std::string::npos)
    throw Unknown("ran on an accelerator's memory");
  if (!listing.facts.contains("processes")) throw Unknown("has no line with #processes");

  test->ranks = std::stoll(fact(listing, "processes"));
  test->world_ranks = test->ranks + std::stoll('0' + fact(listing, "waiting"));
  const bool sums = test->params.contains("type");
  const std::string type =
      lower(fact(listing, sums ? "mpi_datatype for reductions" : "mpi_datatype"));
  if (sums && type == "mpi_float") {
    test->remark = "it summed MPI_FLOAT";
  } else if (!type.empty() && type != "mpi_byte") {
    set_type(*test, type);
  }
  apply_imb_command(*test, listing);
  return *test;
}

}  // namespace

Test test_of(const Listing& listing, bool all_types, const std::string& memory) {
  return listing.tool == "osu" ? osu_test(listing, all_types, memory) : imb_test(listing);
}

}  // namespace mpibench::results::import
