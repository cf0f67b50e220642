#include "experiments/common/window.hpp"

#include "measure/watchdog.hpp"
#include "support/checked.hpp"

namespace mpibench::experiments {
namespace {

template <class Make>
mpi::Window make_window(MPI_Comm comm, const std::string& call, Make make) {
  MPI_Errhandler usual = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_errhandler(comm, &usual);
  PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Win handle = MPI_WIN_NULL;
  const int result = make(&handle);
  PMPI_Comm_set_errhandler(comm, usual);
  PMPI_Errhandler_free(&usual);
  if (result != MPI_SUCCESS) throw Skip(call + " fails between these ranks");
  measure::Watchdog::watch_errors_of(handle);
  mpi::Window window;
  *window.out() = handle;
  return window;
}

}  // namespace

mpi::Window allocate_window(MPI_Comm comm, int64_t bytes, std::byte** base, bool shared) {
  bytes = round_up(bytes, 64);  // MPICH 4.0 gives a wrong address unless it is a multiple of 16
  if (!shared) {
    return make_window(comm, "MPI_Win_allocate", [&](MPI_Win* made) {
      return MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, base, made);
    });
  }
  return make_window(comm, "MPI_Win_allocate_shared", [&](MPI_Win* made) {
    MPI_Info info = MPI_INFO_NULL;
    PMPI_Info_create(&info);
    PMPI_Info_set(info, "alloc_shared_noncontig", "true");  // each part near its own rank
    const int result = MPI_Win_allocate_shared(bytes, 1, info, comm, base, made);
    PMPI_Info_free(&info);
    return result;
  });
}

mpi::Window create_window(MPI_Comm comm, std::byte* base, int64_t bytes) {
  return make_window(comm, "MPI_Win_create", [&](MPI_Win* made) {
    return MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, comm, made);
  });
}

const std::byte* shared_memory_of(MPI_Win window, MPI_Comm comm, int rank) {
  mpi::Group all, here;
  MPI_Comm_group(comm, all.out());
  MPI_Win_get_group(window, here.out());
  int rank_here = MPI_UNDEFINED, unit = 0;
  MPI_Group_translate_ranks(all, 1, &rank, here, &rank_here);
  MPI_Aint bytes = 0;
  std::byte* base = nullptr;
  if (rank_here != MPI_UNDEFINED) MPI_Win_shared_query(window, rank_here, &bytes, &unit, &base);
  return base;
}

}  // namespace mpibench::experiments
