#include "experiments/common/window.hpp"

#include "measure/watchdog.hpp"

namespace mpibench::experiments {

mpi::Window allocate_window(MPI_Comm comm, int64_t bytes, std::byte** base, bool shared) {
  MPI_Errhandler usual = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_errhandler(comm, &usual);
  PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Info info = MPI_INFO_NULL;
  if (shared) {
    PMPI_Info_create(&info);
    PMPI_Info_set(info, "alloc_shared_noncontig", "true");  // each part near its own rank
  }
  MPI_Win handle = MPI_WIN_NULL;
  const int result =
      (shared ? MPI_Win_allocate_shared : MPI_Win_allocate)(bytes, 1, info, comm, base, &handle);
  if (shared) PMPI_Info_free(&info);
  PMPI_Comm_set_errhandler(comm, usual);
  PMPI_Errhandler_free(&usual);
  if (result != MPI_SUCCESS)
    throw Skip(std::string(shared ? "MPI_Win_allocate_shared" : "MPI_Win_allocate") +
               " fails between these ranks");
  measure::Watchdog::watch_errors_of(handle);
  mpi::Window window;
  *window.out() = handle;
  return window;
}

}  // namespace mpibench::experiments
