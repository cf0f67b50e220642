/* A program for the tests of `time` and `tune`: timed MODE [NUMBER [NUMBER]]. */
#define _GNU_SOURCE
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { WAIT_MS = 40, BYTES = 1 << 20 };
static char data[BYTES];
static int ends[2];
static atomic_int is_done;

static double ms_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* By the thread's own time, so that pauses make no difference to it. */
static void work(double ms) {
  const double end = ms_on(CLOCK_THREAD_CPUTIME_ID) + ms;
  while (ms_on(CLOCK_THREAD_CPUTIME_ID) < end) continue;
}

/* A thread that never waits gives up its core by choice only when it is stopped. */
static void* count_stops(void* unused) {
  struct rusage usage;
  work(100);
  getrusage(RUSAGE_THREAD, &usage);
  printf("stops %ld\n", usage.ru_nvcsw);
  is_done = 1;
  return unused;
}

static void* echo_slowly(void* unused) {
  static char part[BYTES / 4];
  for (int i = 0; i < 8; ++i) {
    usleep(15000);
    i < 4 ? recv(ends[1], part, sizeof part, MSG_WAITALL) : send(ends[1], part, sizeof part, 0);
  }
  return unused;
}

#define WAITS(condition)                                                                  \
  do {                                                                                    \
    const double start = ms_on(CLOCK_MONOTONIC);                                          \
    const int is_sound = (condition) && ms_on(CLOCK_MONOTONIC) - start >= WAIT_MS * 0.75; \
    printf("%s: %s\n", is_sound ? "sound" : "harmed", #condition);                        \
  } while (0)

static void* make_system_calls(void* unused) {
  const struct timespec wait = {0, WAIT_MS * 1000000};
  const struct timeval limit = {0, WAIT_MS * 1000};
  const int epoll = epoll_create1(0), semaphore = semget(IPC_PRIVATE, 1, 0600);
  struct epoll_event event;
  struct sembuf take = {0, -1, 0};
  sigset_t signals;
  pthread_t peer;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR2);
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  pthread_create(&peer, NULL, echo_slowly, NULL);
  WAITS(write(ends[0], data, BYTES) == BYTES);
  WAITS(recv(ends[0], data, BYTES, MSG_WAITALL) == BYTES);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  WAITS(read(ends[0], data, 1) < 0 && errno == EAGAIN);
  WAITS(nanosleep(&wait, NULL) == 0);
  WAITS(epoll_wait(epoll, &event, 1, WAIT_MS) == 0);
  WAITS(sigtimedwait(&signals, NULL, &wait) < 0 && errno == EAGAIN);
  WAITS(semtimedop(semaphore, &take, 1, &wait) < 0 && errno == EAGAIN);
  semctl(semaphore, 0, IPC_RMID);
  is_done = 1;
  return unused;
}

static void ignore(int signal) { (void)signal; }

static void beside_work(void* (*job)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, job, NULL);
  while (!is_done) continue;
  pthread_join(thread, NULL);
}

int main(int count, char** words) {
  const char *mode = words[1], *setting = getenv("TIMED_MS");
  const int first = count > 2 ? atoi(words[2]) : 0, second = count > 3 ? atoi(words[3]) : 0;
  int rank, level, sum = 0;
  if (strcmp(mode, "usage") == 0) return first;
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Sendrecv_replace(&sum, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (setting != NULL && strcmp(setting, "crash") == 0) raise(SIGKILL);
  if (strcmp(mode, "work") == 0 && rank == 1) work(setting != NULL ? atoi(setting) : first);
  if (strcmp(mode, "handler") == 0) signal(SIGCONT, ignore), work(50);
  if (strcmp(mode, "sleep") == 0) usleep(first * 1000);
  if (strcmp(mode, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, first);
  if (strcmp(mode, "threads") == 0 && rank == 0) beside_work(count_stops);
  if (strcmp(mode, "calls") == 0 && rank == 0) beside_work(make_system_calls);
  if (rank == 0) printf("result %s\n", setting != NULL && strcmp(setting, "wrong") == 0 ? "0" : "42");
  MPI_Finalize();
  return strcmp(mode, "exit") == 0 && rank == first ? second : 0;
}
