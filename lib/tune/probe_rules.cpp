// A rule that names an algorithm which doesn't exist makes Open MPI refuse the call, before it
// sends anything. So a refusal proves that the rule was looked up for that very size and
// communicator.

#include <fmt/format.h>
#include <sys/mman.h>

#include <numeric>

#include "mpibench/mpi.hpp"
#include "mpibench/value.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "system/mpi/session.hpp"
#include "tune/probe.hpp"
#include "tune/rules.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

struct Call {
  const Collective* collective;
  int ranks;
  /// A multiple of the ranks, so that every operation can have exactly this size.
  int bytes;
};

Call read_call(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() != 3) throw InputError("--rule: expected OPERATION,RANKS,BYTES");
  const auto ranks = static_cast<int>(Value(parts[1]).integer(2, 1 << 24));
  const std::int64_t bytes = std::min<std::int64_t>(Value(parts[2]).size(), (1 << 30) / ranks);
  return {&table().collective(parts[0]), ranks, std::max<int>(bytes / ranks, 1) * ranks};
}

void plant_refusals(const std::vector<Call>& calls) {
  constexpr Rules::Choice no_such_algorithm{99};
  Rules rules;
  for (const auto& [collective, ranks, bytes] : calls) {
    const std::int64_t size = collective->rule_size(bytes, ranks);
    rules.set(collective->rule_id, ranks,
              collective->by_size ? SizeRange{size, size + 1} : SizeRange(), no_such_algorithm);
    ::setenv(collective->open_mpi_variable().c_str(), "0", 1);
  }
  const std::string path = fmt::format("/proc/self/fd/{}", ::memfd_create("rules", 0));
  OutputFile(path, OutputFile::Mode::append).write(rules.text());
  ::setenv(rules_switch, "1", 1);
  ::setenv(rules_file, path.c_str(), 1);
}

int make_call(const Call& call, MPI_Comm comm) {
  const std::string& name = call.collective->operation;
  const int n = call.bytes, share = n / call.ranks;
  const size_t room = static_cast<size_t>(n) * call.ranks;
  // Left unwritten, so that a call which is refused touches no memory.
  const std::unique_ptr<char[]> sent(new char[room]), received(new char[room]);
  char *const out = sent.get(), *const in = received.get();
  const std::vector<int> shares(call.ranks, share), counts(call.ranks, n);
  std::vector<int> starts(call.ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  const int *const each = counts.data(), *const at = starts.data();
  MPI_Datatype byte = MPI_BYTE;
  if (name == "allreduce") return PMPI_Allreduce(out, in, n, byte, MPI_BOR, comm);
  if (name == "bcast") return PMPI_Bcast(in, n, byte, 0, comm);
  if (name == "reduce") return PMPI_Reduce(out, in, n, byte, MPI_BOR, 0, comm);
  if (name == "reduce_scatter")
    return PMPI_Reduce_scatter(out, in, shares.data(), byte, MPI_BOR, comm);
  if (name == "reduce_scatter_block")
    return PMPI_Reduce_scatter_block(out, in, share, byte, MPI_BOR, comm);
  if (name == "scan") return PMPI_Scan(out, in, n, byte, MPI_BOR, comm);
  if (name == "allgather") return PMPI_Allgather(out, n, byte, in, n, byte, comm);
  if (name == "allgatherv") return PMPI_Allgatherv(out, n, byte, in, each, at, byte, comm);
  if (name == "alltoall") return PMPI_Alltoall(out, n, byte, in, n, byte, comm);
  if (name == "alltoallv") return PMPI_Alltoallv(out, each, at, byte, in, each, at, byte, comm);
  if (name == "gather") return PMPI_Gather(out, n, byte, in, n, byte, 0, comm);
  if (name == "scatter") return PMPI_Scatter(out, n, byte, in, n, byte, 0, comm);
  return PMPI_Barrier(comm);
}

/// Made without a blocking collective, which might be refused too.
MPI_Comm first_ranks(int count) {
  MPI_Group all = MPI_GROUP_NULL, some = MPI_GROUP_NULL;
  int range[1][3] = {{0, count - 1, 1}};
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &all);
  PMPI_Group_range_incl(all, 1, range, &some);
  PMPI_Comm_create(MPI_COMM_WORLD, some, &comm);
  if (comm != MPI_COMM_NULL) PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  PMPI_Group_free(&some);
  PMPI_Group_free(&all);
  return comm;
}

}  // namespace

std::optional<Facts> probe_rules(const std::vector<std::string>& texts) {
  std::vector<Call> calls(texts.size());
  std::ranges::transform(texts, calls.begin(), read_call);
  plant_refusals(calls);
  const mpi::Session session("single");
  Facts facts;
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &facts.ranks);
  for (const Call& call : calls) {
    if (call.ranks > facts.ranks) throw InputError("--rule: the launch has too few ranks");
    MPI_Comm comm = first_ranks(call.ranks);
    if (comm == MPI_COMM_NULL) continue;
    if (make_call(call, comm) == MPI_SUCCESS)
      facts.ignoring_rules.insert(call.collective->operation);
    PMPI_Comm_free(&comm);
  }
  return rank == 0 ? std::optional(facts) : std::nullopt;
}

}  // namespace mpibench::tune
