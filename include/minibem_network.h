/* minibem's models of a network: measuring them, and predicting products from them. */
#ifndef MINIBEM_NETWORK_H
#define MINIBEM_NETWORK_H

#include "minibem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MINIBEM_HOCKNEY, MINIBEM_LOGGP, MINIBEM_PLOGP, MINIBEM_MODELS } minibem_model;

enum { MINIBEM_MAX_SIZES = 32 };

/* Three accounts, in seconds and bytes, of the time that a message of m bytes takes. */
typedef struct {
  struct { /* latency + m / bandwidth */
    double latency, bandwidth;
  } hockney;
  struct { /* latency + 2 overhead + (m - 1) gap_per_byte, and at least gap */
    double latency, overhead, gap, gap_per_byte;
  } loggp;
  struct { /* latency + gap(m); the overheads are processor time at the two ends */
    double latency;
    double interrupts; /* the share of a core that they take besides, while the link is busy */
    int count;
    double bytes[MINIBEM_MAX_SIZES]; /* rising */
    double gap[MINIBEM_MAX_SIZES];
    double send_overhead[MINIBEM_MAX_SIZES], receive_overhead[MINIBEM_MAX_SIZES];
  } plogp;
} minibem_link;

/* Each run of `node_ranks` ranks shares one `link` to the rest, and uses `within` among itself.
 * Where only one kind of link was measured, `node_ranks` is 1. */
struct minibem_network {
  minibem_link link, within;
  int node_ranks;
  double sum_rate;         /* bytes/s at which a thread adds one vector to another */
  double read_rate;        /* bytes/s at which a rank's threads read memory, while all ranks do */
  minibem_packing packing; /* the faster */
  int nodes;               /* that were calibrated; 0 if unknown */
  int invalid;             /* nonzero if the model misses the measured allreduces */
  int64_t reserved[15];
};

enum { MINIBEM_BLOCK_LENGTHS = 4 };

/* The seconds in which every rank passes `bytes` to the next: in one piece, and in blocks of rising
 * length with gaps between them. */
typedef struct {
  int64_t bytes;
  double contiguous;
  struct {
    int64_t bytes;
    double datatype, threads;
  } blocks[MINIBEM_BLOCK_LENGTHS];
} minibem_packing_times;

minibem_status minibem_packing_time(MPI_Comm comm, minibem_packing_times *times);

/* The seconds of one allreduce. */
typedef struct {
  minibem_algorithm algorithm;
  int64_t bytes;
  double measured, predicted[MINIBEM_MODELS];
} minibem_collective;

/* Each size of allreduce is four times the last. A slow link leaves out the largest. */
enum { MINIBEM_SMALLEST_SUM = 64, MINIBEM_LARGE_SUM = 64 << 10, MINIBEM_SUM_SIZES = 9 };

enum { MINIBEM_MAX_ERROR_PERCENT = 50 };

typedef struct {
  minibem_network network;
  minibem_packing_times packing;
  int collective_count;
  minibem_collective collectives[MINIBEM_SUM_SIZES * MINIBEM_RABENSEIFNER];
  double median_error[MINIBEM_MODELS]; /* relative, from MINIBEM_LARGE_SUM bytes on; or NaN */
  int64_t reserved[8];
} minibem_calibration;

/* Measures from rank 0 to a rank on another node, and to one on its own. It needs two ranks.
 * If Hockney's median error exceeds MINIBEM_MAX_ERROR_PERCENT, it still returns MINIBEM_OK, and
 * sets `network.invalid`. */
minibem_status minibem_calibrate(MPI_Comm comm, minibem_calibration *calibration);

/* A product that was timed: in a solve of `problem` or, if that is NULL, in a benchmark. */
typedef struct {
  const minibem_problem *problem;
  minibem_operator_kind kind;
  double wavenumber;
  int vectors;
  int ranks, node_ranks, threads;
  double cores; /* of each rank */
  minibem_strategy strategy;
  int64_t triangles, matrix_bytes;
  double seconds; /* the run's product, less its exposed communication */
  int64_t reserved[8];
} minibem_timing;

enum { MINIBEM_MAX_PREDICTED_RANKS = 4096 };

typedef struct {
  int rank_count, strategy_count;
  const int *ranks;
  const minibem_strategy *strategies;
  /* A zero or NULL keeps what was timed: */
  const minibem_mesh *mesh; /* for the same problem and storage */
  int threads;              /* of each rank, each with a core */
  int node_ranks;
  int64_t reserved[6];
} minibem_questions;

/* Predicts that product on the network of `settings`, which are otherwise those that it had, and
 * fills runs[rank count][strategy]. It runs on the calling rank alone. It assembles nothing, but
 * for the small solves that refine a capacitance. */
minibem_status minibem_predict(const minibem_mesh *mesh, const minibem_settings *settings,
                               const minibem_timing *timing, const minibem_questions *questions,
                               minibem_run *runs);

#ifdef __cplusplus
}
#endif

#endif
