#include <algorithm>
#include <map>

#include "results/import/tests.hpp"
#include "support/text.hpp"
#include "support/word_list.hpp"

namespace mpibench::results::import {
namespace {

constexpr WordList nccl_names(
    "all_reduce all_gather reduce_scatter alltoall broadcast reduce gather scatter sendrecv");

double bytes_of_type(const std::string& type) {
  if (type == "double" || type.ends_with("64")) return 8;
  if (type == "float" || type == "int" || type.ends_with("32")) return 4;
  return type == "half" || type.ends_with("16") ? 2 : 1;
}

/// The tests that print such rows.
std::vector<std::string> nccl_candidates(const Listing& listing) {
  const auto figure = [&](const char* label) {
    const std::map<std::string, double>& figures = listing.readings.back().figures;
    return figures.contains(label) ? figures.at(label) : 0;
  };
  const std::string op = listing.fact("op"), root = listing.fact("root");
  const bool reduces = !op.empty() && op != "none";
  const bool is_shared_out = figure("size") > figure("count") * bytes_of_type(listing.fact("type"));
  if (!root.empty() && root != "-1") {
    if (reduces) return {"reduce"};
    if (is_shared_out) return {"gather", "scatter"};
    return {"broadcast"};
  }
  if (op.empty() && root == "-1" && figure("busbw") == figure("algbw")) return {"hypercube"};
  if (reduces && is_shared_out) return {"reduce_scatter"};
  if (!reduces && !is_shared_out) return {"sendrecv"};
  // Two tests check their data only out of place.
  const char *checks_both = reduces ? "all_reduce" : "all_gather",
             *checks_one = reduces ? "sendrecv" : "alltoall";
  if (figure("checks") == 2 || figure("busbw") > figure("algbw")) return {checks_both};
  if (figure("checks") == 1) return {checks_one};
  return {checks_both, checks_one};
}

std::string letters_of(const std::string& text) {
  std::string letters = lower(text);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
  return letters;
}

std::string nccl_name(const Listing& listing, const std::string& file) {
  if (!listing.test.empty()) return listing.test;
  if (const std::vector<std::string>& command = listing.job.command; !command.empty())
    return command[0].substr(0, command[0].find("_perf"));
  if (listing.job.ranks == 1) throw Unknown("has no name, and on one GPU all tests look alike");
  const std::vector<std::string> candidates = nccl_candidates(listing);
  std::vector<std::string> named = candidates;
  std::erase_if(named, [&](const std::string& name) {
    return candidates.size() > 1 && letters_of(file).find(letters_of(name)) == std::string::npos;
  });
  if (named.size() == 1) return named[0];
  throw Unknown("may be " + listed(candidates, "or") + " (the file's name can say which)");
}

/// As in nccl-tests' doc/PERFORMANCE.md. Its size is always the larger of a rank's two buffers.
double nccl_bus_factor(const std::string& name, double ranks) {
  if (name == "broadcast" || name == "reduce" || name == "sendrecv") return 1;
  return (name == "all_reduce" ? 2 : 1) * (ranks - 1) / ranks;
}

}  // namespace

bool is_nccl_test(const std::string& name) { return nccl_names.has(name); }

Test nccl_test(const Listing& listing, const std::string& file, std::int64_t ranks) {
  if (listing.facts.contains("unknown columns")) throw Unknown("has columns that are not known");
  if (listing.readings.empty() && listing.test.empty() && listing.job.command.empty())
    throw Unknown("has no rows");
  const std::string name = nccl_name(listing, file);
  if (!is_nccl_test(name)) throw Unknown("is " + printable(name) + ", which mpibench doesn't know");
  Test test{"nccl_" + name, "nccl",
            listing.readings.empty() ? "out_of_place" : listing.fact("method")};
  test.ranks = listing.job.ranks > 0 ? listing.job.ranks : ranks;
  test.is_void = test.method == "in_place" && (name == "alltoall" || name == "sendrecv");
  const auto add = [&](const char* key, const char* fact, const WordList& defaults) {
    const std::string value = join(split(listing.fact(fact), ';'), "");
    if (!value.empty() && !defaults.has(value)) test.params[key] = value;
  };
  add("type", "type", WordList("float"));
  add("op", "op", WordList("sum none"));
  add("root", "root", WordList("-1 0"));
  add("groups", "groups", WordList("1"));
  add("aggregated", "agg iters", WordList("1"));
  add("graph", "graph", WordList("0"));
  add("blocking", "blocking", WordList(""));
  const double groups = std::max(1.0, std::stod('0' + listing.fact("groups")));
  test.bus_factor = nccl_bus_factor(name, std::max(1.0, static_cast<double>(test.ranks) / groups));
  return test;
}

}  // namespace mpibench::results::import
