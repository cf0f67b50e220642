#include "results/import/tests.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "mpibench/error.hpp"
#include "support/text.hpp"
#include "support/word_list.hpp"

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

/// The default of `bandwidth`, 64, is left out.
void set_window(Test& test, const std::string& window) {
  if (window.empty() || window.find_first_not_of("0123456789") != std::string::npos) return;
  test.params["window"] = window;
  if (test.experiment == "bandwidth" && window == "64") test.params.erase("window");
}

/// A program's default datatype keeps the scenario's key, though it changed between versions.
void apply_osu_type(Test& test, const Listing& listing) {
  const bool all_types = listing.facts.contains("all types");
  const std::string type = listing.fact("datatype");
  const bool sums = test.experiment == "collective" && test.params.contains("type");
  if (type.empty() && sums) {
    test.remark = "the file does not say which type it summed";
  } else if (type == "mpi_int" && sums && !all_types && !listing.version.starts_with("7.4")) {
    test.remark = "it summed MPI_INT";
  } else if (!type.empty() && type != "mpi_char") {
    set_type(test, type);
  }
}

/// The word after one of the program's flags, if the log has its command.
std::string argument_after(const Listing& listing, const std::vector<std::string>& flags) {
  const std::vector<std::string>& words = listing.job.command;
  const auto flag = std::ranges::find_first_of(words, flags);
  return words.end() - flag > 1 ? *std::next(flag) : "";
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
  auto form = forms.find(listing.fact("synchronization"));
  if (form == forms.end() && listing.readings.empty()) {
    const std::string asked = argument_after(listing, {"-s", "--sync-option"});
    form = std::ranges::find(forms, asked, [](const auto& it) { return it.second.first; });
    if (form == forms.end()) return;
  }
  if (form == forms.end()) throw Unknown("names no synchronisation that is known");
  const auto& [suffix, method] = form->second;
  if (method != test.method) {
    test.benchmark += '_' + suffix;
    test.method = method;
    test.params.erase("lock");
    if ((suffix == "fence" || suffix == "pscw") && !test.params.contains("window"))
      test.params["direction"] = "alternate";
  }
  if (const std::string made = listing.fact("window creation");
      (made == "mpi_win_create" && !test.params.contains("memory")) ||
      made == "mpi_win_create_dynamic")
    test.params["window_creation"] = made.substr(8);
}

/// Where the sender's and the receiver's buffers were, if the output or the command says.
std::string stated_memory(const Listing& listing) {
  const Pairs names{{"h", "host"},
                    {"d", "device"},
                    {"m", "managed"},
                    {"md", "managed"},
                    {"mh", "managed_on_host"}};
  std::vector<std::string> ends = split(listing.fact("buffers"), ' ');
  if (ends.empty()) {
    for (const std::string& word : listing.job.command) {
      if (names.contains(lower(word))) ends.push_back(lower(word));
    }
  }
  if (ends.size() != 2) return "";
  for (std::string& end : ends) end = names.contains(end) ? names.at(end) : end;
  return ends[0] == ends[1] ? ends[0] : join(ends, "-");
}

/// `given` reaches only the tests that may have run on a GPU, and don't say where.
std::string memory_of(const Test& test, const Listing& listing, const std::string& given) {
  if (std::string stated = stated_memory(listing); !stated.empty()) return stated;
  const std::string in_title = listing.fact("accelerator"),
                    in_command = argument_after(listing, {"-d", "--accelerator"});
  const bool is_collective = test.experiment == "collective";
  if (!in_title.empty() || !in_command.empty()) {
    if (is_collective)
      return in_title == "managed" || in_command == "managed" ? "managed" : "device";
    if (!given.empty()) return given;
    throw InputError(
        "does not say which of its buffers were on the device; give --memory, such as device for D "
        "D");
  }
  // Tests on many pairs print no sign of the GPU, nor do collectives on managed memory.
  const bool may_hide_it =
      is_collective ? given == "managed" && test.benchmark.find("barrier") == std::string::npos
                    : test.params.contains("pairs");
  return may_hide_it && listing.job.command.empty() ? given : "";
}

std::optional<Test> osu_program(const Listing& listing) {
  const std::string name = join(words_of(lower(listing.test)), " ");
  const std::string title =
      name.starts_with("mpi ") || name.starts_with("mpi_") ? name.substr(4) : "";
  const std::optional<Test> test = look_up(known_to_osu, title);
  return test ? test : osu_collective(title);
}

Test osu_test(const Listing& listing, const std::string& given_memory) {
  std::optional<Test> test = osu_program(listing);
  if (!test || listing.facts.contains("neighbors"))
    throw Unknown("is not a test that mpibench knows");

  if (!listing.readings.empty() && listing.readings[0].figures.contains("transmitsize"))
    throw Unknown("sent a derived datatype that the file does not describe");

  if (test->experiment != "collective" && !test->params.contains("pairs")) test->ranks = 2;
  if (listing.facts.contains("pairs")) test->ranks = 2 * std::stoll(listing.fact("pairs"));
  const bool has_window = test->experiment == "bandwidth" || test->params.contains("window");
  const std::string window = listing.facts.contains("window")
                                 ? listing.fact("window")
                                 : argument_after(listing, {"-W", "--window-size"});
  if (has_window) set_window(*test, window);
  if (const std::string memory = memory_of(*test, listing, given_memory);
      !memory.empty() && memory != "host")
    test->params["memory"] = memory;
  if (test->experiment == "rma") apply_synchronisation(*test, listing);
  apply_osu_type(*test, listing);
  return *test;
}

/// Flags that change what is measured go into `params`.
void apply_imb_command(Test& test, const Listing& listing) {
  const bool has_window = test.experiment == "bandwidth";
  const bool is_since_2021_3 =
      listing.version.starts_with("20") && natural_key(listing.version) >= natural_key("2021.3");
  if (has_window && is_since_2021_3) set_window(test, "256");
  const std::vector<std::string> words = words_of(listing.fact("command"));
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string value = join(split(words[i + 1], ';'), "");
    for (const std::string flag :
         {"off_cache", "root_shift", "sync", "imb_barrier", "contig_type", "msg_pause", "map"}) {
      if (words[i] == '-' + flag) test.params["imb_" + flag] = value;
    }
    if (words[i] == "-window_size" && has_window) set_window(test, value);
  }
}

Test imb_test(const Listing& listing) {
  const std::string part = listing.fact("part"), title = lower(listing.test);
  std::optional<Test> test = look_up(known_to_imb, title);
  if (!test) test = collective_test(title, "blocking");
  if (!test || (!part.empty() && !part.starts_with("mpi-1") && !part.starts_with("mpi1")))
    throw Unknown("is not a test that mpibench knows");
  if (lower(part + listing.fact("command")).find("mpi1-gpu") != std::string::npos ||
      part.find("gpu") != std::string::npos)
    throw Unknown("ran on an accelerator's memory");
  if (!listing.facts.contains("processes")) throw Unknown("has no line with #processes");

  test->ranks = std::stoll(listing.fact("processes"));
  test->world_ranks = test->ranks + std::stoll('0' + listing.fact("waiting"));
  const bool sums = test->params.contains("type");
  const std::string type =
      lower(listing.fact(sums ? "mpi_datatype for reductions" : "mpi_datatype"));
  if (sums && type == "mpi_float") {
    test->remark = "it summed MPI_FLOAT";
  } else if (!type.empty() && type != "mpi_byte") {
    set_type(*test, type);
  }
  apply_imb_command(*test, listing);
  // What its size means depends on the release.
  if (title.starts_with("reduce_scatter")) test->bus_factor = 0;
  return *test;
}

/// One that `osu_program` takes for this program's, if it knows the program.
std::string osu_title_of(const std::string& program) {
  for (const Known& known : known_to_osu) {
    if (program == known.benchmark) return std::string("MPI ") + known.title;
  }
  static const std::regex form("osu_(i?)([a-z_]{1,30}?)(?:_(persistent))?");
  std::smatch parts;
  if (program.size() > 50 || !std::regex_match(program, parts, form)) return "";
  return (parts.length(1) > 0 ? "MPI non-blocking " : "MPI ") + parts.str(2) + ' ' + parts.str(3) +
         " latency";
}

/// The tests that the command names, or else those that Intel's program runs by default.
std::vector<Listing> imb_tables_due_from(const Job& job) {
  const std::vector<std::string> usual = words_of(
      "pingpong pingping sendrecv exchange allreduce reduce reduce_scatter allgather allgatherv "
      "gather gatherv scatter scatterv alltoall alltoallv bcast barrier");
  std::vector<std::string> names = words_of(lower(join(job.command, " ")));
  std::erase_if(names, [](const std::string& name) {
    return name.size() > 50 || (!look_up(known_to_imb, name) && !collective_test(name, ""));
  });
  std::vector<Listing> tables;
  for (const std::string& name : names.empty() ? usual : names) {
    Listing& table = tables.emplace_back(Listing{.tool = "imb", .test = name, .job = job});
    const std::int64_t ranks = name.starts_with("ping") ? 2 : job.ranks;
    table.facts = {{"processes", std::to_string(ranks)},
                   {"waiting", std::to_string(std::max(job.ranks, ranks) - ranks)}};
  }
  return tables;
}

}  // namespace

std::vector<Listing> tables_due_from(const Job& job) {
  const std::string& program = job.command[0];
  const auto only_asks = [](const std::string& word) {
    return WordList("-h -help --help --version").has(word);
  };
  if (std::ranges::any_of(job.command, only_asks)) return {};
  if (program == "IMB-MPI1") return imb_tables_due_from(job);
  if (const std::string name = program.substr(0, program.find("_perf")); is_nccl_test(name))
    return {Listing{.tool = "nccl", .test = name, .job = job}};
  const Listing table{.tool = "osu", .test = osu_title_of(program), .job = job};
  return is_printed_by(table, program) ? std::vector{table} : std::vector<Listing>();
}

Test test_of(const Listing& listing, const std::string& memory) {
  return listing.tool == "osu" ? osu_test(listing, memory) : imb_test(listing);
}

bool is_printed_by(const Listing& listing, const std::string& program) {
  if (listing.tool == "imb") return program.starts_with("IMB-");
  if (listing.tool == "nccl")
    return program.find("_perf") != std::string::npos && program.starts_with(listing.test);
  const std::optional<Test> test = osu_program(listing);
  return test && test->benchmark == program;
}

}  // namespace mpibench::results::import
