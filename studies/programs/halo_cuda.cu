// A halo exchange as a CUDA programmer writes it, with nothing of mpibench's: a periodic grid of N³
// doubles on each rank, with one layer of ghost cells. Prints lines of "method<TAB>µs".
//
//   halo_cuda N METHOD...

#include <cuda_runtime.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "halo_cuda: %s\n", cudaGetErrorString(error));
  std::exit(4);
}

constexpr int faces = 6, threads = 256;

/// The cell at (i, j) of face f of the layer `depth` cells from the edge. Faces 2a and 2a + 1 are
/// the low and the high one of axis a.
__host__ __device__ long cell_of(int n, int f, int depth, int i, int j) {
  const long side = n + 2, across = f % 2 == 0 ? depth : n + 1 - depth;
  if (f / 2 == 0) return (across * side + i + 1) * side + j + 1;
  if (f / 2 == 1) return ((i + 1) * side + across) * side + j + 1;
  return ((i + 1) * side + j + 1) * side + across;
}

__global__ void pack(double* grid, double* buffer, int n, int first_face) {
  const int k = blockIdx.x * threads + threadIdx.x, f = first_face + blockIdx.y;
  if (k < n * n) buffer[f * n * n + k] = grid[cell_of(n, f, 1, k / n, k % n)];
}

__global__ void unpack(double* grid, double* buffer, int n, int first_face) {
  const int k = blockIdx.x * threads + threadIdx.x, f = first_face + blockIdx.y;
  if (k < n * n) grid[cell_of(n, f, 0, k / n, k % n)] = buffer[f * n * n + k];
}

struct Halo {
  explicit Halo(int cells) : n(cells) {
    int ranks = 0, dimensions[3] = {}, periodic[3] = {1, 1, 1};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, dimensions);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dimensions, periodic, 0, &comm);
    MPI_Comm_rank(comm, &rank);
    for (int axis = 0; axis < 3; ++axis)
      MPI_Cart_shift(comm, axis, 1, &neighbours[2 * axis], &neighbours[2 * axis + 1]);
    check(cudaMalloc(&grid, grid_cells * sizeof(double)));
    for (double** buffer : {&out, &in}) check(cudaMalloc(buffer, bytes));
    for (double** buffer : {&pinned_out, &pinned_in}) check(cudaMallocHost(buffer, bytes));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (cudaEvent_t& event : packed)
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  }

  void launch(void (*kernel)(double*, double*, int, int), double* buffer, int first, int count) {
    void* arguments[] = {&grid, &buffer, &n, &first};
    check(cudaLaunchKernel(kernel, dim3((n * n + threads - 1) / threads, count), dim3(threads),
                           arguments, 0, stream));
  }
  void post_receives(double* to) {
    for (int f = 0; f < faces; ++f)
      MPI_Irecv(to + f * n * n, n * n, MPI_DOUBLE, neighbours[f], f ^ 1, comm, &requests[f]);
  }
  void send(const double* from, int f) {
    MPI_Isend(from + f * n * n, n * n, MPI_DOUBLE, neighbours[f], f, comm, &requests[faces + f]);
  }

  void all_at_once(bool packs_on_device, bool sends_from_device) {
    const bool stages = packs_on_device && !sends_from_device;
    launch(pack, packs_on_device ? out : pinned_out, 0, faces);
    if (stages) check(cudaMemcpyAsync(pinned_out, out, bytes, cudaMemcpyDefault, stream));
    post_receives(sends_from_device ? in : pinned_in);
    check(cudaStreamSynchronize(stream));
    for (int f = 0; f < faces; ++f) send(sends_from_device ? out : pinned_out, f);
    MPI_Waitall(2 * faces, requests, MPI_STATUSES_IGNORE);
    if (stages) check(cudaMemcpyAsync(in, pinned_in, bytes, cudaMemcpyDefault, stream));
    launch(unpack, packs_on_device ? in : pinned_in, 0, faces);
    check(cudaStreamSynchronize(stream));
  }

  void face_by_face() {
    for (int f = 0; f < faces; ++f) {
      launch(pack, out, f, 1);
      check(cudaEventRecord(packed[f], stream));
    }
    post_receives(in);
    for (int f = 0; f < faces; ++f) {
      check(cudaEventSynchronize(packed[f]));
      send(out, f);
    }
    for (int left = faces, f = 0; left > 0; --left) {
      MPI_Waitany(faces, requests, &f, MPI_STATUS_IGNORE);
      launch(unpack, in, f, 1);
    }
    MPI_Waitall(faces, requests + faces, MPI_STATUSES_IGNORE);
    check(cudaStreamSynchronize(stream));
  }

  void exchange(const std::string& method) {
    if (method == "kernel_each") return face_by_face();
    all_at_once(method != "kernel_pinned", method == "kernel");
  }

  bool fills_the_ghost_cells(const std::string& method) {
    const auto value = [&](int owner, long cell) {
      return static_cast<double>(owner * grid_cells + cell);
    };
    std::vector<double> cells(grid_cells);
    const auto copy = [&](double* to, const double* from) {
      check(cudaMemcpyAsync(to, from, grid_cells * sizeof(double), cudaMemcpyDefault, stream));
      check(cudaStreamSynchronize(stream));
    };
    for (long cell = 0; cell < grid_cells; ++cell) cells[cell] = value(rank, cell);
    copy(grid, cells.data());
    exchange(method);
    copy(cells.data(), grid);
    for (int f = 0; f < faces; ++f) {
      for (int k = 0; k < n * n; ++k) {
        if (cells[cell_of(n, f, 0, k / n, k % n)] !=
            value(neighbours[f], cell_of(n, f ^ 1, 1, k / n, k % n)))
          return false;
      }
    }
    return true;
  }

  /// The median over batches of the slowest rank's time.
  double microseconds(const std::string& method) {
    constexpr int in_a_batch = 8;
    std::vector<double> times(25);
    for (double& time : times) {
      MPI_Barrier(comm);
      exchange(method);
      const double start = MPI_Wtime();
      for (int i = 0; i < in_a_batch; ++i) exchange(method);
      time = (MPI_Wtime() - start) * 1e6 / in_a_batch;
      MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, comm);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  int n, rank = 0, neighbours[faces] = {};
  long grid_cells = (n + 2L) * (n + 2) * (n + 2);
  size_t bytes = sizeof(double) * faces * n * n;
  double *grid, *out, *in, *pinned_out, *pinned_in;
  MPI_Comm comm;
  MPI_Request requests[2 * faces];
  cudaStream_t stream;
  cudaEvent_t packed[faces];
};

int local_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                           "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return std::fputs("usage: halo_cuda N METHOD...\n", stderr), 2;
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(local_rank() % devices));
  check(cudaFree(nullptr));  // makes the context, before MPI starts
  MPI_Init(nullptr, nullptr);
  Halo halo(std::atoi(arguments[1]));
  for (const std::string& method : std::vector<std::string>(arguments + 2, arguments + count)) {
    if (!halo.fills_the_ghost_cells(method)) {
      std::fprintf(stderr, "halo_cuda: %s gives wrong ghost cells\n", method.c_str());
      MPI_Abort(MPI_COMM_WORLD, 3);
    }
    const double time = halo.microseconds(method);
    if (halo.rank == 0) std::printf("%s\t%.3f\n", method.c_str(), time);
  }
  return MPI_Finalize();
}
