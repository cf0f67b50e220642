! A row of a matrix and an in-place maximum, through the binding that -D names.
module work
#if defined(F08)
  use mpi_f08
#define DATATYPE type(MPI_Datatype)
#define REQUEST type(MPI_Request)
#else
#if defined(MODULE)
  use mpi
#else
  include 'mpif.h'
#endif
#define DATATYPE integer
#define REQUEST integer
#endif
  double precision :: grid(40, 300) = 1, ghost(40, 300) = 0, total(500) = 1
  integer :: rank, error
contains
  subroutine exchange_rows(steps)
    integer :: steps, i
    DATATYPE :: row
    REQUEST :: requests(2)
    call MPI_Type_vector(300, 1, 40, MPI_DOUBLE_PRECISION, row, error)
    call MPI_Type_commit(row, error)
    do i = 1, steps
      call MPI_Irecv(ghost, 1, row, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
      call MPI_Isend(grid, 1, row, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    end do
    call MPI_Type_free(row, error)
  end subroutine

  subroutine add_up()
    call MPI_Allreduce(MPI_IN_PLACE, total, 500, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  end subroutine
end module

program patterns
  use work
  integer :: i
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  total = rank + 1
  call exchange_rows(300)
  do i = 1, 500
    call add_up()
  end do
  if (rank == 0) print '(2f6.0)', sum(ghost), total(1)
  call MPI_Finalize(error)
end program
