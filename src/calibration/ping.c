
#include "base/clock.h"
#include "calibration/fit.h"
#include "calibration/probe.h"
#include "product/progress.h"

#include <string.h>

enum { SMALLEST = 8, LARGEST = 4 << 20, STREAM_MESSAGES = 64 };

/* Reading so many cache lines takes far less time than an interrupt. */
enum { STEP_LINES = 64 };
static const double MIN_INTERRUPT_SECONDS = 3e-6;

/* No larger size is tried once a message takes this long. */
static const double MAX_MESSAGE_SECONDS = 0.1;

typedef struct {
  MPI_Comm comm;
  bool sends;   /* the other answers */
  char *buffer; /* for the largest message, and as much again to read */
  int bytes, messages;
  double interrupted, computed; /* the seconds of `overhead`'s trials of this size */
} Pair;

static void pass(const Pair *pair, bool sends, int bytes) {
  if (sends)
    MPI_Send(pair->buffer, bytes, MPI_BYTE, pair->sends, 0, pair->comm);
  else
    MPI_Recv(pair->buffer, bytes, MPI_BYTE, pair->sends, 0, pair->comm, MPI_STATUS_IGNORE);
}

static double round_trip(void *context) {
  const Pair *pair = context;
  double start = wall_time();
  for (int i = 0; i < pair->messages; i++)
    pass(pair, pair->sends, pair->bytes);
  pass(pair, !pair->sends, SMALLEST);
  return wall_time() - start;
}

/* Stands for a product's tasks between two polls, and like them empties the caches. Returns the
 * time that interrupts took: a longer delay is another process's turn. */
static double read_memory(const Pair *pair) {
  const volatile char *memory = pair->buffer + LARGEST;
  double lost = 0;
  size_t at = 0;
  for (double start = wall_time(), now = start; now < start + POLL_SECONDS;) {
    for (int line = 0; line < STEP_LINES; line++, at += CACHE_LINE)
      (void)memory[at % LARGEST];
    double step = wall_time() - now;
    lost += step > MIN_INTERRUPT_SECONDS && step < POLL_SECONDS ? step : 0;
    now += step;
  }
  return lost;
}

/* The time inside MPI of a thread that computes meanwhile. */
static double overhead(void *context) {
  Pair *pair = context;
  MPI_Request request;
  MPI_Barrier(pair->comm);
  read_memory(pair);
  double start = wall_time();
  if (pair->sends)
    MPI_Isend(pair->buffer, pair->bytes, MPI_BYTE, 1, 0, pair->comm, &request);
  else
    MPI_Irecv(pair->buffer, pair->bytes, MPI_BYTE, 0, 0, pair->comm, &request);
  double inside = wall_time() - start;
  for (int done = false; !done; inside += wall_time() - start) {
    pair->interrupted += read_memory(pair);
    pair->computed += POLL_SECONDS;
    start = wall_time();
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return inside;
}

/* Both ends get the sender's figure. */
static double time_round_trip(Pair *pair) {
  double seconds = measure_median(pair->comm, round_trip, pair, PROBE_SECONDS);
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, pair->comm);
  return seconds;
}

static Pings measure(Pair *pair) {
  Pings pings = {0};
  pair->bytes = SMALLEST;
  pair->messages = STREAM_MESSAGES;
  pings.gap = time_round_trip(pair) / STREAM_MESSAGES;
  for (pair->messages = 1; pair->bytes <= LARGEST; pair->bytes *= 2) {
    int i = pings.count++;
    pings.bytes[i] = pair->bytes;
    pings.round_trip[i] = time_round_trip(pair);
    pair->interrupted = pair->computed = 0;
    double own = measure_median(pair->comm, overhead, pair, PROBE_SECONDS / 4);
    double both[2];
    MPI_Allgather(&own, 1, MPI_DOUBLE, both, 1, MPI_DOUBLE, pair->comm);
    pings.send[i] = both[0];
    pings.receive[i] = both[1];
    if (pings.round_trip[i] > pings.round_trip[0] + MAX_MESSAGE_SECONDS)
      break;
  }
  pings.interrupts = pair->interrupted / pair->computed;
  MPI_Allreduce(MPI_IN_PLACE, &pings.interrupts, 1, MPI_DOUBLE, MPI_SUM, pair->comm);
  return pings;
}

Status measure_link(const ParallelContext *context, int peer, minibem_link *link) {
  SCOPED_POOL(pool);
  Pair pair = {.sends = context->rank == 0, pool_alloc(&pool, LARGEST, 2)};
  Status status = synchronize_pool(context, &pool);
  bool participates = !status && (context->rank == 0 || context->rank == peer);
  MPI_Comm_split(context->comm, participates ? 0 : MPI_UNDEFINED, context->rank, &pair.comm);
  if (participates) {
    memset(pair.buffer, 1, (size_t)2 * LARGEST);
    Pings pings = measure(&pair);
    *link = fit_link(&pings);
    MPI_Comm_free(&pair.comm);
  }
  MPI_Request request;
  MPI_Ibcast(link, sizeof *link, MPI_BYTE, 0, context->comm, &request);
  for (int done = false; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) /* leaves the cores */
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * POLL_SECONDS)}, NULL);
  return status;
}
