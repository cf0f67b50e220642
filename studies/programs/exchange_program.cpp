// A program that computes, exchanges and reads its data, and shares no code with the benchmarks.
// studies/defaults.py holds their advice against it.
//
//   mpirun -np 2 exchange_program fields|datatype BYTES
//
// It prints, for each way of writing the exchange, its name and its median time in µs.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "mpibench/pack.h"

namespace {

using Ways = std::map<std::string, std::function<void()>>;

int peer = 0;

void sendrecv(const void* out, void* in, int count, MPI_Datatype type) {
  MPI_Sendrecv(out, count, type, peer, 0, in, count, type, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

template <size_t N>
void run_all(std::array<MPI_Request, N>& requests) {
  MPI_Startall(N, requests.data());
  MPI_Waitall(N, requests.data(), MPI_STATUSES_IGNORE);
}

/// A flag and a value for each item.
struct Arrays {
  int n, bytes = 9 * n;
  std::vector<signed char> flags = std::vector<signed char>(n), flags_in = flags;
  std::vector<double> values = std::vector<double>(n), values_in = values;
  std::vector<char> out = std::vector<char>(bytes), in = out;
  std::array<MPI_Request, 4> kept{};

  void compute(int step) {
    for (int i = 0; i < n; ++i) values[i] = 0.5 * values[i] + step;
    for (int i = 0; i < n; ++i) flags[i] = static_cast<signed char>(i + step);
  }
  double read() const {
    return std::reduce(values_in.begin(), values_in.end()) +
           std::reduce(flags_in.begin(), flags_in.end(), 0);
  }

  MPI_Datatype struct_of(const void* first, const void* second) const {
    const std::array counts{n, n};
    const std::array types{MPI_INT8_T, MPI_DOUBLE};
    std::array<MPI_Aint, 2> addresses{};
    MPI_Get_address(first, addresses.data());
    MPI_Get_address(second, &addresses[1]);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(2, counts.data(), addresses.data(), types.data(), &type);
    MPI_Type_commit(&type);
    return type;
  }
  static void swap_structs(MPI_Datatype sent, MPI_Datatype received) {
    MPI_Sendrecv(MPI_BOTTOM, 1, sent, peer, 0, MPI_BOTTOM, 1, received, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
  void swap_packed(char* to_send, char* received) {
    std::memcpy(to_send, flags.data(), n);
    std::memcpy(to_send + n, values.data(), sizeof(double) * n);
    sendrecv(to_send, received, bytes, MPI_BYTE);
    std::memcpy(flags_in.data(), received, n);
    std::memcpy(values_in.data(), received + n, sizeof(double) * n);
  }

  Ways ways() {
    const MPI_Comm world = MPI_COMM_WORLD;
    MPI_Recv_init(flags_in.data(), n, MPI_INT8_T, peer, 1, world, kept.data());
    MPI_Recv_init(values_in.data(), n, MPI_DOUBLE, peer, 2, world, &kept[1]);
    MPI_Send_init(flags.data(), n, MPI_INT8_T, peer, 1, world, &kept[2]);
    MPI_Send_init(values.data(), n, MPI_DOUBLE, peer, 2, world, &kept[3]);
    Ways all;
    all["multi_send"] = [this] {
      sendrecv(flags.data(), flags_in.data(), n, MPI_INT8_T);
      sendrecv(values.data(), values_in.data(), n, MPI_DOUBLE);
    };
    all["multi_isend"] = [this, world] {
      std::array<MPI_Request, 4> requests{};
      MPI_Irecv(flags_in.data(), n, MPI_INT8_T, peer, 0, world, requests.data());
      MPI_Irecv(values_in.data(), n, MPI_DOUBLE, peer, 0, world, &requests[1]);
      MPI_Isend(flags.data(), n, MPI_INT8_T, peer, 0, world, &requests[2]);
      MPI_Isend(values.data(), n, MPI_DOUBLE, peer, 0, world, &requests[3]);
      MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    };
    all["persistent"] = [this] { run_all(kept); };
    all["packed"] = [this] { swap_packed(out.data(), in.data()); };
    all["packed_alloc"] = [this] {
      swap_packed(std::make_unique_for_overwrite<char[]>(bytes).get(),
                  std::make_unique_for_overwrite<char[]>(bytes).get());
    };
    all["mpi_pack"] = [this, world] {
      int packed = 0, unpacked = 0;
      MPI_Pack(flags.data(), n, MPI_INT8_T, out.data(), bytes, &packed, world);
      MPI_Pack(values.data(), n, MPI_DOUBLE, out.data(), bytes, &packed, world);
      sendrecv(out.data(), in.data(), bytes, MPI_PACKED);
      MPI_Unpack(in.data(), bytes, &unpacked, flags_in.data(), n, MPI_INT8_T, world);
      MPI_Unpack(in.data(), bytes, &unpacked, values_in.data(), n, MPI_DOUBLE, world);
    };
    all["struct_type"] = [sent = struct_of(flags.data(), values.data()),
                          received = struct_of(flags_in.data(), values_in.data())] {
      swap_structs(sent, received);
    };
    all["struct_fresh"] = [this] {
      MPI_Datatype sent = struct_of(flags.data(), values.data());
      MPI_Datatype received = struct_of(flags_in.data(), values_in.data());
      swap_structs(sent, received);
      MPI_Type_free(&sent);
      MPI_Type_free(&received);
    };
    return all;
  }
};

/// Every second double of an array.
struct Strided {
  int n, bytes = 8 * n;
  std::vector<double> array = std::vector<double>(size_t{2} * n), array_in = array;
  std::vector<double> out = std::vector<double>(n), in = out;
  std::array<MPI_Request, 2> kept{};
  mpibench_packer *packer = nullptr, *chunk_packer = nullptr;
  static constexpr int chunk = 64 << 10;

  void compute(int step) {
    for (double& value : array) value = 0.5 * value + step;
  }
  double read() const { return std::reduce(array_in.begin(), array_in.end()); }

  MPI_Datatype vector_type() const {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(n, 1, 2, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
  }

  /// Each chunk is sent before the one before it is unpacked.
  void swap_in_chunks() {
    std::array<MPI_Request, 2> sends{MPI_REQUEST_NULL, MPI_REQUEST_NULL}, receives = sends;
    const auto slot = [](std::vector<double>& room, int at) {
      return &room[at / chunk % 2 * chunk / 8];
    };
    for (int at = 0; at < bytes + chunk; at += chunk) {
      if (const int length = std::min(chunk, bytes - at), turn = at / chunk % 2; length > 0) {
        MPI_Irecv(slot(in, at), length, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &receives[turn]);
        MPI_Wait(&sends[turn], MPI_STATUS_IGNORE);
        mpibench_pack_chunk(chunk_packer, array.data(), slot(out, at), at, at + length);
        MPI_Isend(slot(out, at), length, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &sends[turn]);
      }
      if (at == 0) continue;
      MPI_Wait(&receives[(at / chunk - 1) % 2], MPI_STATUS_IGNORE);
      mpibench_unpack_chunk(chunk_packer, slot(in, at - chunk), array_in.data(), at - chunk, at);
    }
    MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
  }

  Ways ways() {
    const MPI_Datatype type = vector_type();
    MPI_Recv_init(array_in.data(), 1, type, peer, 1, MPI_COMM_WORLD, kept.data());
    MPI_Send_init(array.data(), 1, type, peer, 1, MPI_COMM_WORLD, &kept[1]);
    mpibench_packer_create(1, type, &packer);
    mpibench_packer_create(1, type, &chunk_packer);
    mpibench_packer_tune(packer, array.data(), out.data(), bytes);
    mpibench_packer_tune(chunk_packer, array.data(), out.data(), std::min(chunk, bytes));
    Ways all;
    all["datatype"] = [this, type] { sendrecv(array.data(), array_in.data(), 1, type); };
    all["datatype_fresh"] = [this] {
      MPI_Datatype fresh = vector_type();
      sendrecv(array.data(), array_in.data(), 1, fresh);
      MPI_Type_free(&fresh);
    };
    all["persistent"] = [this] { run_all(kept); };
    all["mpi_pack"] = [this, type] {
      int packed = 0, unpacked = 0;
      MPI_Pack(array.data(), 1, type, out.data(), bytes, &packed, MPI_COMM_WORLD);
      sendrecv(out.data(), in.data(), bytes, MPI_PACKED);
      MPI_Unpack(in.data(), bytes, &unpacked, array_in.data(), 1, type, MPI_COMM_WORLD);
    };
    all["manual"] = [this] {
      for (size_t i = 0; i < out.size(); ++i) out[i] = array[2 * i];
      sendrecv(out.data(), in.data(), n, MPI_DOUBLE);
      for (size_t i = 0; i < in.size(); ++i) array_in[2 * i] = in[i];
    };
    all["manual_tuned"] = [this] {
      mpibench_pack(packer, array.data(), out.data());
      sendrecv(out.data(), in.data(), n, MPI_DOUBLE);
      mpibench_unpack(packer, in.data(), array_in.data());
    };
    all["pipelined"] = [this] { swap_in_chunks(); };
    return all;
  }
};

/// Each way runs for a stretch of steps, as it would in a program of its own, and then the next.
template <class Data>
void study(Data data, int rank) {
  const Ways ways = data.ways();
  const int steps = std::clamp((8 << 20) / data.bytes, 12, 400), warm_up = steps / 4;
  std::map<std::string, std::vector<double>> times;
  volatile double result = 0;
  for (int turn = 0; turn < 12; ++turn) {
    for (const auto& [name, exchange] : ways) {
      double seconds = 0;
      for (int step = -warm_up; step < steps; ++step) {
        data.compute(step);
        const double start = MPI_Wtime();
        exchange();
        if (step >= 0) seconds += MPI_Wtime() - start;
        result = result + data.read();
      }
      // The rank that waits longer also waits for the other's computing.
      MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
      times[name].push_back(seconds / steps * 1e6);
    }
  }
  for (auto& [name, own] : times) {
    std::ranges::sort(own);
    if (rank == 0) std::printf("%s %.4f\n", name.c_str(), own[own.size() / 2]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  peer = 1 - rank;
  const int bytes = std::stoi(argv[2]);
  if (std::string(argv[1]) == "fields") {
    study(Arrays{bytes / 9}, rank);
  } else {
    study(Strided{bytes / 8}, rank);
  }
  MPI_Finalize();
}
