/* Whole exchanges, and what a recorder could get wrong. The arguments name the functions to run. */

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define STEPS 40

static int rank, ranks, next, previous;
static double a[1 << 16], b[1 << 16];

/* Rank r sends 800 (r + 1) B to the next rank, and 80 B to the one before. */
static void ring(void) {
  MPI_Request requests[4];
  for (int i = 0; i < STEPS; ++i) {
    MPI_Irecv(b, 100 * (previous + 1), MPI_DOUBLE, previous, 1, WORLD, &requests[0]);
    MPI_Irecv(b + 5000, 10, MPI_DOUBLE, next, 2, WORLD, &requests[1]);
    MPI_Isend(a, 100 * (rank + 1), MPI_DOUBLE, next, 1, WORLD, &requests[2]);
    MPI_Isend(a, 10, MPI_DOUBLE, previous, 2, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }
}

/* The same ring, while a receive stays posted throughout. */
static void listening(void) {
  MPI_Request stop;
  MPI_Irecv(b + 9000, 1, MPI_INT, MPI_ANY_SOURCE, 9, WORLD, &stop);
  ring();
  MPI_Cancel(&stop);
  MPI_Wait(&stop, MPI_STATUS_IGNORE);
}

/* Three rounds, each of which passes on what the one before has brought. */
static void relay(void) {
  MPI_Request received, sent[3];
  for (int i = 0; i < STEPS; ++i) {
    for (int k = 0; k < 3; ++k) {
      MPI_Irecv(b + 300 * (k + 1), 300, MPI_DOUBLE, previous, k, WORLD, &received);
      MPI_Isend(b + 300 * k, 300, MPI_DOUBLE, next, k, WORLD, &sent[k]);
      MPI_Wait(&received, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(3, sent, MPI_STATUSES_IGNORE);
  }
}

static void sparse(void) {
  int sent[16] = {0}, received[16] = {0}, starts[16] = {0};
  sent[next] = received[previous] = 3000;
  for (int i = 0; i < STEPS; ++i)
    MPI_Alltoallv(a, sent, starts, MPI_INT, b, received, starts, MPI_INT, WORLD);
}

static void graph(void) {
  MPI_Comm comm;
  int weight = 1;
  MPI_Dist_graph_create_adjacent(WORLD, 1, &next, &weight, 1, &previous, &weight, MPI_INFO_NULL, 0,
                                 &comm);
  for (int i = 0; i < STEPS; ++i) MPI_Neighbor_alltoall(a, 700, MPI_INT, b, 700, MPI_INT, comm);
  MPI_Comm_free(&comm);
}

static void halves(void) {
  MPI_Comm half;
  MPI_Comm_split(WORLD, rank % 2, rank, &half);
  for (int i = 0; i < STEPS; ++i) MPI_Bcast(a, 900, MPI_DOUBLE, 0, half);
  MPI_Comm_free(&half);
}

/* An array of 48 x 96 doubles, split by rows, becomes its transpose, split by rows. */
static void turn(void) {
  const int rows = 48 / ranks, columns = 96 / ranks;
  int ones[16], from[16], to[16];
  MPI_Datatype block, row, turned, sent[16], received[16];
  MPI_Type_vector(rows, columns, 96, MPI_DOUBLE, &block);
  MPI_Type_vector(columns, 1, 48, MPI_DOUBLE, &row);
  MPI_Type_create_hvector(rows, 1, 8, row, &turned);
  MPI_Type_commit(&block);
  MPI_Type_commit(&turned);
  for (int i = 0; i < ranks; ++i) {
    ones[i] = 1, from[i] = 8 * i * columns, to[i] = 8 * i * rows;
    sent[i] = block, received[i] = turned;
  }
  for (int i = 0; i < STEPS; ++i) MPI_Alltoallw(a, ones, from, sent, b, ones, to, received, WORLD);
}

static void three_sums(void) {
  for (int i = 0; i < 10 * STEPS; ++i) {
    MPI_Allreduce(&a[0], &b[0], 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Allreduce(&a[2], &b[2], 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Allreduce(&a[4], &b[4], 2, MPI_DOUBLE, MPI_SUM, WORLD);
  }
}

/* The second needs the result of the first. */
static void chained_sums(void) {
  for (int i = 0; i < STEPS; ++i) {
    MPI_Allreduce(&a[0], &b[0], 500, MPI_DOUBLE, MPI_MAX, WORLD);
    MPI_Allreduce(&b[0], &b[500], 500, MPI_DOUBLE, MPI_MAX, WORLD);
  }
}

static void wrapper(int count) { MPI_Bcast(a, count, MPI_INT, 0, WORLD); }

static void first_caller(void) {
  for (int i = 0; i < STEPS; ++i) wrapper(5000);
}

static void second_caller(void) {
  for (int i = 0; i < STEPS; ++i) wrapper(20000);
}

/* Rank 0 pauses for at least 500 microseconds between its four sends. */
static void pipeline(void) {
  for (int i = 0; i < STEPS; ++i) {
    for (int k = 0; k < 4; ++k) {
      if (rank == 0 && k > 0) usleep(500);
      if (rank == 0) MPI_Send(a + 100 * k, 100, MPI_DOUBLE, 1, 3, WORLD);
      if (rank == 1) MPI_Recv(b + 100 * k, 100, MPI_DOUBLE, 0, 3, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
  }
}

/* The last rank is 0.4 s late in all. */
static void late(void) {
  for (int i = 0; i < STEPS; ++i) {
    if (rank == ranks - 1) usleep(10000);
    MPI_Allreduce(a, b, 1, MPI_INT, MPI_SUM, WORLD);
  }
}

static void file(void) {
  MPI_File own;
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &own);
  MPI_File_write_at_all(own, 800 * rank, a, 100, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&own);
}

static int last_words(MPI_Comm comm, int key, void* value, void* state) {
  return MPI_Scan(a, b, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

static void goodbye(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void child(void) {
  if (rank == 0 && system("echo \"child: ${LD_PRELOAD-nothing}\"") != 0) exit(1);
}

static void killed(void) {
  MPI_Barrier(WORLD);
  if (rank == ranks - 1) raise(SIGKILL);
  MPI_Barrier(WORLD);
}

int main(int argc, char** argv) {
#define PART(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*run)(void);
  } parts[] = {PART(ring),         PART(listening),    PART(relay),         PART(sparse),
               PART(graph),        PART(halves),       PART(turn),          PART(three_sums),
               PART(chained_sums), PART(first_caller), PART(second_caller), PART(pipeline),
               PART(late),         PART(file),         PART(goodbye),       PART(child),
               PART(killed)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  for (int i = 1; i < argc; ++i) {
    for (unsigned k = 0; k < sizeof parts / sizeof *parts; ++k) {
      if (strcmp(argv[i], parts[k].name) == 0) parts[k].run();
    }
  }
  return MPI_Finalize();
}
