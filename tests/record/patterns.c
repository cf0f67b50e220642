/* Each function communicates in one way, as often as the first argument says. Even ranks lead the next odd ones.
   The second argument, if any, is how the program ends. */

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, ranks, peer, leads, steps;
static double a[1 << 16], b[1 << 16];
static int ids[1000];

static void ping_pong(void) {
  if (!leads) MPI_Recv(b, 5000, MPI_DOUBLE, peer, 1, WORLD, IGNORE);
  MPI_Send(a, 5000, MPI_DOUBLE, peer, 1, WORLD);
  if (leads) MPI_Recv(b, 5000, MPI_DOUBLE, peer, 1, WORLD, IGNORE);
}

/* Two types go through one call, and the second gets the handle of the first. */
static void columns(int stride) {
  MPI_Datatype column;
  MPI_Request requests[2];
  MPI_Type_vector(2000, 1, stride, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  for (int i = 0; i < steps; ++i) {
    MPI_Isend(a, 1, column, peer, 2, WORLD, &requests[0]);
    MPI_Irecv(b, 1, column, peer, 2, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Type_free(&column);
}

static void from_bottom(void) {
  int on_stack[1500] = {0}, blocks[] = {1500, 700};
  MPI_Aint addresses[2];
  MPI_Datatype both, types[] = {MPI_INT, MPI_DOUBLE};
  MPI_Get_address(on_stack, &addresses[0]);
  MPI_Get_address(a, &addresses[1]);
  MPI_Type_create_struct(2, blocks, addresses, types, &both);
  MPI_Type_commit(&both);
  if (leads) MPI_Send(MPI_BOTTOM, 1, both, peer, 3, WORLD);
  if (!leads) MPI_Recv(MPI_BOTTOM, 1, both, peer, 3, WORLD, IGNORE);
  MPI_Type_free(&both);
}

static void listed(void) {
  MPI_Datatype list;
  for (int i = 0; i < 1000; ++i) ids[i] = 7 * i + i % 3;
  MPI_Type_create_indexed_block(1000, 3, ids, MPI_FLOAT, &list);
  MPI_Type_commit(&list);
  for (int i = 0; i < steps; ++i) MPI_Sendrecv(a, 1, list, peer, 4, b, 3000, MPI_FLOAT, peer, 4, WORLD, IGNORE);
  MPI_Type_free(&list);
}

static void three_arrays(void) {
  if (leads) {
    MPI_Send(ids, 1000, MPI_INT, peer, 5, WORLD);
    MPI_Send(a, 3000, MPI_DOUBLE, peer, 6, WORLD);
    MPI_Send(b, 2000, MPI_FLOAT, peer, 7, WORLD);
  } else {
    MPI_Recv(ids, 1000, MPI_INT, peer, 5, WORLD, IGNORE);
    MPI_Recv(a, 3000, MPI_DOUBLE, peer, 6, WORLD, IGNORE);
    MPI_Recv(b, 2000, MPI_FLOAT, peer, 7, WORLD, IGNORE);
  }
}

static void packs(void) {
  int at = 0;
  if (leads) {
    MPI_Pack(ids, 10, MPI_INT, b, sizeof b, &at, WORLD);
    MPI_Pack(a, 9000, MPI_DOUBLE, b, sizeof b, &at, WORLD);
    MPI_Send(b, at, MPI_PACKED, peer, 8, WORLD);
  } else {
    MPI_Recv(b, 100000, MPI_PACKED, peer, 8, WORLD, IGNORE);
    MPI_Unpack(b, 100000, &at, ids, 10, MPI_INT, WORLD);
    MPI_Unpack(b, 100000, &at, a, 9000, MPI_DOUBLE, WORLD);
  }
}

static void probes(void) {
  MPI_Message message;
  MPI_Status status;
  int count;
  MPI_Barrier(WORLD);
  if (leads) MPI_Ssend(a, 6000, MPI_DOUBLE, peer, 9, WORLD);
  if (leads) return;
  MPI_Mprobe(MPI_ANY_SOURCE, 9, WORLD, &message, &status);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  MPI_Mrecv(b, count, MPI_DOUBLE, &message, IGNORE);
}

static void one_by_one(void) {
  for (int i = 0; i < 100; ++i) {
    if (leads) MPI_Send(&a[9 * i], 1, MPI_DOUBLE, peer, 12, WORLD);
    if (!leads) MPI_Recv(&b[9 * i], 1, MPI_DOUBLE, peer, 12, WORLD, IGNORE);
  }
  MPI_Barrier(WORLD);
}

/* Two types of one size and extent, made anew each time. */
static void transposes(void) {
  MPI_Datatype row, column, rows, columns;
  MPI_Request request;
  MPI_Type_contiguous(60, MPI_DOUBLE, &row);
  MPI_Type_vector(60, 1, 60, MPI_DOUBLE, &column);
  MPI_Type_create_hvector(60, 1, 480, row, &rows);
  MPI_Type_create_hvector(60, 1, 8, column, &columns);
  MPI_Type_commit(&rows);
  MPI_Type_commit(&columns);
  MPI_Isend(a, 1, rows, peer, 13, WORLD, &request);
  MPI_Probe(peer, 13, WORLD, IGNORE);
  MPI_Recv(b, 1, columns, peer, 13, WORLD, IGNORE);
  MPI_Wait(&request, IGNORE);
  MPI_Datatype all[] = {row, column, rows, columns};
  for (int i = 0; i < 4; ++i) MPI_Type_free(&all[i]);
}

static void roomy(void) {
  MPI_Request request;
  int done = 0;
  MPI_Isend(a, 14000, MPI_DOUBLE, peer, 10, WORLD, &request);
  MPI_Recv(b, 1 << 16, MPI_DOUBLE, peer, 10, WORLD, IGNORE);
  while (!done) MPI_Test(&request, &done, IGNORE);
}

static void kept_requests(void) {
  MPI_Request requests[2];
  MPI_Recv_init(b, 8000, MPI_DOUBLE, peer, 11, WORLD, &requests[0]);
  MPI_Send_init(a, 8000, MPI_DOUBLE, peer, 11, WORLD, &requests[1]);
  for (int i = 0; i < steps; ++i) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void deals(void) {
  int counts[16], starts[16] = {0};
  for (int i = 0; i < ranks; ++i) counts[i] = 1000 * (i + 1);
  for (int i = 1; i < ranks; ++i) starts[i] = starts[i - 1] + counts[i - 1];
  /* The root's arguments mean nothing elsewhere. */
  MPI_Scatterv(a, rank ? NULL : counts, rank ? NULL : starts, rank ? MPI_DATATYPE_NULL : MPI_DOUBLE, b, counts[rank], MPI_DOUBLE, 0, WORLD);
}

static void maxima(void) { MPI_Allreduce(MPI_IN_PLACE, a, 4000, MPI_DOUBLE, MPI_MAX, WORLD); }

static void prefixes(void) { MPI_Exscan(a, b, 4000, MPI_DOUBLE, MPI_SUM, WORLD); }

static void* in_a_thread(void* comm) {
  char bytes[64] = {0}, other[64];
  MPI_Request requests[2];
  for (int i = 0; i < steps; ++i) {
    MPI_Irecv(other, 64, MPI_BYTE, peer, 0, *(MPI_Comm*)comm, &requests[0]);
    MPI_Isend(bytes, 64, MPI_BYTE, peer, 0, *(MPI_Comm*)comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  for (int i = 0; i < steps; ++i) MPI_Bcast(bytes, 64, MPI_BYTE, 0, *(MPI_Comm*)comm);
  return NULL;
}

static void threads(void) {
  pthread_t own[2];
  MPI_Comm comms[2];
  for (int i = 0; i < 2; ++i) MPI_Comm_dup(WORLD, &comms[i]);
  for (int i = 0; i < 2; ++i) pthread_create(&own[i], NULL, in_a_thread, &comms[i]);
  for (int i = 0; i < 2; ++i) pthread_join(own[i], NULL);
}

int main(int argc, char** argv) {
  const char* end = argc > 2 ? argv[2] : "";
  const int threaded = strcmp(end, "threads") == 0;
  int level;
  MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  steps = atoi(argv[1]);
  leads = rank % 2 == 0;
  peer = rank ^ 1;
  if (peer >= ranks) peer = MPI_PROC_NULL;
  if (strcmp(end, "signal") == 0) raise(SIGUSR2);
  if (strcmp(end, "exit") == 0) exit(7);
  if (strcmp(end, "abort") == 0) MPI_Abort(WORLD, 7);
  for (int i = 0; i < 1 << 16; ++i) a[i] = rank + i;

  if (threaded) threads();
  if (!threaded && steps > 0) {
    void (*each[])(void) = {ping_pong, from_bottom, three_arrays, packs, probes, roomy, deals,
                            one_by_one, transposes, maxima, prefixes};
    for (unsigned k = 0; k < sizeof each / sizeof *each; ++k) {
      for (int i = 0; i < steps; ++i) each[k]();
    }
    columns(4);
    columns(9);
    listed();
    kept_requests();
  }

  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (strcmp(end, "memory") == 0) printf("%ld\n", usage.ru_maxrss);
  if (rank == 0 && strcmp(end, "memory") != 0) printf("%g %g %s\n", a[77], b[0], end);
  MPI_Finalize();
  return strcmp(end, "fail") == 0 ? 7 : 0;
}
