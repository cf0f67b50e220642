#include "system/mpi/harness.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "mpibench/mpi.hpp"

namespace mpibench::mpi {
namespace {

HarnessComm duplicate(MPI_Comm comm) {
  HarnessComm copy;
  PMPI_Comm_dup(comm, copy.out());
  return copy;
}

}  // namespace

Harness::Harness(MPI_Comm comm) : Harness(duplicate(comm)) {}

Harness::Harness(HarnessComm comm) : comm_(std::move(comm)) {
  PMPI_Comm_rank(comm_, &rank_);
  PMPI_Comm_size(comm_, &size_);
}

Harness Harness::apart_from(MPI_Comm comm) {
  HarnessComm copy;
  PMPI_Comm_split(comm, 0, 0, copy.out());
  return Harness(std::move(copy));
}

std::optional<Harness> Harness::split(std::optional<int> colour, int key) const {
  HarnessComm part;
  PMPI_Comm_split(comm_, colour.value_or(MPI_UNDEFINED), key, part.out());
  if (part.is_null()) return std::nullopt;
  return Harness(std::move(part));
}

Harness Harness::node() const {
  HarnessComm part;
  PMPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, part.out());
  return Harness(std::move(part));
}

void Harness::rest_until_all_arrive(std::chrono::nanoseconds least_nap) const {
  using namespace std::chrono_literals;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Ibarrier(comm_, &request);
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0;;) {
    // Some libraries advance a collective by one step only on every few calls.
    for (int i = 0; i < 16 && done == 0; ++i) PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    // Naps grow with the wait, so a short wait stays short and a long one costs next to nothing.
    const auto waited = std::chrono::steady_clock::now() - start;
    std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 16, least_nap, 20ms));
  }
}

void Harness::reduce(std::span<double> values, MPI_Op operation) const {
  PMPI_Allreduce(MPI_IN_PLACE, values.data(), to_count(std::ssize(values)), MPI_DOUBLE, operation,
                 comm_);
}

double Harness::reduced(double value, MPI_Op operation) const {
  reduce({&value, 1}, operation);
  return value;
}

int Harness::sum_before(int value) const {
  int sum = 0;
  PMPI_Scan(&value, &sum, 1, MPI_INT, MPI_SUM, comm_);
  return sum - value;
}

int Harness::rank_of_max(double value) const {
  struct {
    double value;
    int rank;
  } largest{value, rank_};
  PMPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, comm_);
  return largest.rank;
}

std::string Harness::broadcast(std::string text, int root) const {
  text.resize(broadcast(text.size(), root));
  PMPI_Bcast(text.data(), to_count(std::ssize(text)), MPI_CHAR, root, comm_);
  return text;
}

std::optional<std::string> Harness::first(const std::optional<std::string>& text) const {
  const auto lowest = static_cast<int>(min(text ? rank_ : size_));
  if (lowest == size_) return std::nullopt;
  return broadcast(text.value_or(""), lowest);
}

std::vector<std::string> Harness::gather(const std::string& text) const {
  const int length = to_count(std::ssize(text));
  std::vector<int> lengths(rank_ == 0 ? size_ : 0);
  PMPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, comm_);
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(std::reduce(lengths.begin(), lengths.end()), '\0');
  PMPI_Gatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR,
               0, comm_);
  std::vector<std::string> texts(lengths.size());
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = all.substr(starts[i], lengths[i]);
  return texts;
}

}  // namespace mpibench::mpi
