#include "results/import/agreement.hpp"

namespace mpibench::results {

// These are the bold figures under "Against OSU" in docs/trust/figures.md.
std::string_view known_disagreement(const Row& row, std::string_view tool, std::string_view other) {
  if ((tool == "osu") == (other == "osu")) return {};
  constexpr std::int64_t page = 4096, shown_to_agree = 1 << 20;
  const std::string operation = row.params.value("operation");
  const bool is_collective = row.experiment == "collective";
  if (is_collective && row.method == "blocking" && operation == "allgatherv" && row.bytes > page)
    return "OSU never writes this test's send buffer, which therefore stays in the cache";
  if (row.bytes >= shown_to_agree) return {};
  if (row.experiment == "rma" && row.method == "lock_flush") {
    return row.params.value("window").empty()
               ? "OSU's time includes two readings of the clock"
               : "launches of this test run at one of two speeds, which the tools sum up unalike";
  }
  if (is_collective && row.params.value("overlap") == "true")
    return "OSU's time includes its readings of the clock, and work that overshoots";
  if (is_collective && row.method == "blocking" && operation == "gatherv" && row.bytes <= page)
    return "OSU measures a small MPI_Gatherv about a tenth slower";
  return {};
}

}  // namespace mpibench::results
