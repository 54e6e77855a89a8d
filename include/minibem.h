/* minibem: a hybrid MPI+OpenMP Galerkin boundary element solver.
 *
 * Quantities are SI. Time dependence is exp(-i omega t) and G = exp(ikr) / (4 pi r).
 * A complex number is two doubles, the real part first.
 *
 * Functions that take a communicator are collective: every rank passes the same arguments and
 * gets the same status. Call them from the main thread, after MPI_Init_thread. Unless that has
 * granted MPI_THREAD_FUNNELED, they use one thread. A solver or an operator keeps the thread count
 * that OpenMP had when it was created, and works with any smaller team. The caller's OpenMP, BLAS
 * and locale settings are unchanged on return. No argument may be NULL, unless its function says
 * so.
 *
 * New members take the place of `reserved` ones, so the structs keep their sizes. Initialize a
 * whole struct, which makes those zero.
 *
 * The library never prints and never exits; an error inside MPI aborts the job. */
#ifndef MINIBEM_H
#define MINIBEM_H

#include "minibem_mesh.h"
#include "minibem_status.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#define MINIBEM_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Where the job runs ---- */

typedef struct {
  int ranks, nodes;
  int threads;       /* in rank 0 */
  int cores;         /* the fewest that any rank may use */
  int node_cores;    /* that all ranks of rank 0's node may use together */
  bool crowded;      /* some rank's threads share cores although its node has cores to spare */
  bool unthreaded;   /* MPI allows no threads */
  char binding[128]; /* rank 0's processors, such as "0-3,8" */
  char blas[128];
  int64_t reserved[16];
} minibem_layout;

minibem_status minibem_layout_get(MPI_Comm comm, minibem_layout *layout);

/* ---- How to compute ---- */

typedef enum {
  MINIBEM_MATRIX_AUTO,
  MINIBEM_DENSE,      /* every entry, with only the bits that the tolerance needs; one triangle if
                         symmetric */
  MINIBEM_COMPRESSED, /* likewise, but distant blocks are low-rank */
  MINIBEM_BLAS        /* every entry in double precision, multiplied by BLAS */
} minibem_matrix;

typedef enum {
  MINIBEM_MODE_AUTO,
  MINIBEM_SERIALIZED, /* all threads compute, then the ranks communicate */
  MINIBEM_TASKS,      /* one thread communicates while the others compute */
  MINIBEM_POLLING,    /* all threads compute, and one drives MPI between its tasks */
  MINIBEM_REFERENCE,  /* plain loops in double precision, on one thread of rank 0 */
  MINIBEM_NONBLOCKING /* like polling, but messages are only posted, and never tested early */
} minibem_mode;

typedef enum {
  MINIBEM_EXCHANGE_AUTO,
  MINIBEM_ALLREDUCE, /* every rank holds whole vectors, and all sum the result */
  MINIBEM_NEIGHBOR   /* each rank holds its own rows, and is sent only what it needs */
} minibem_exchange;

/* How a neighbour exchange sends scattered rows. */
typedef enum { MINIBEM_PACKING_AUTO, MINIBEM_DATATYPE, MINIBEM_THREADS } minibem_packing;

typedef enum {
  MINIBEM_ALGORITHM_AUTO,
  MINIBEM_LIBRARY,
  MINIBEM_RING,
  MINIBEM_RECURSIVE_DOUBLING,
  MINIBEM_RABENSEIFNER
} minibem_algorithm;

enum { MINIBEM_MAX_CHUNKS = 1024 };

/* When a product communicates, and what. A zero leaves that choice to the library. */
typedef struct {
  minibem_mode mode;
  minibem_exchange exchange;
  minibem_algorithm algorithm; /* of an allreduce */
  minibem_packing packing;     /* of a neighbour exchange */
  int chunks;                  /* pieces in which an allreduce sends a result vector */
  int groups;        /* sets of vectors in an allreduce: one travels while the next is computed */
  int compute_tasks; /* about so many tasks multiply a rank's part of the matrix */
  int reserved[5];
} minibem_strategy;

/* Where a dense matrix is stored and multiplied. A device needs dense storage and an allreduce. */
typedef enum {
  MINIBEM_HOST,
  MINIBEM_GPU,     /* one for each rank, chosen by its rank on the node; needs a build with GPU=1 */
  MINIBEM_EMULATED /* the GPU's format, kernel and copies, run on the host: for tests */
} minibem_device;

enum { MINIBEM_NAME_SIZE = 64 };

typedef struct minibem_network minibem_network;

typedef struct {
  double tolerance; /* from 1e-10 to 1e-2 */
  bool refine;      /* split triangles until they resolve the wavelength, or meet `accuracy` */
  double accuracy;  /* the relative discretisation error at which a capacitance stops refining */
  const minibem_network *network; /* guides the choices that `strategy` leaves open, or NULL */
  minibem_matrix matrix;
  minibem_strategy strategy;
  int max_iterations;
  bool precondition;
  bool surface; /* return the solution on the surface */
  bool trace;   /* return the events of every recorded product, not of a typical one alone */
  /* If set, rank 0's main thread calls it now and then during a phase, with `done` rising from 0
   * to exactly 1. */
  void (*progress)(void *context, const char *phase, double done);
  void *progress_context;
  minibem_device device;
  int reserved[31];
} minibem_settings;

minibem_settings minibem_settings_default(void);

/* ---- What to compute ---- */

typedef enum {
  MINIBEM_CAPACITANCE, /* the Maxwell matrix of the conductors */
  MINIBEM_SOFT,        /* scattering by a surface on which the pressure vanishes */
  MINIBEM_HARD,        /* dp/dn = i omega rho (v - p / Z) on closed bodies, with n outward */
  MINIBEM_TRANSMISSION /* closed bodies of another fluid */
} minibem_problem_kind;

typedef enum { MINIBEM_PLANE_WAVE, MINIBEM_POINT_SOURCE } minibem_source_kind;

typedef struct {
  minibem_source_kind kind;
  double vector[3]; /* the direction of travel, of any length, or the position */
} minibem_source;

typedef struct {
  minibem_problem_kind kind;
  bool conductors_by_group;                /* otherwise each connected body is a conductor */
  double sound_speed, density;             /* of the outer medium: `hard` and `transmission` */
  double inner_sound_speed, inner_density; /* of the bodies: `transmission` */
  /* `hard`: v and 1 / Z for each of the mesh's groups, complex; NULL stands for zeros. */
  const double *velocity, *admittance;
  int source_count; /* each is a right-hand side; with none, the velocity alone makes one */
  const minibem_source *sources;
  int64_t point_count, direction_count;
  const double *points;     /* x, y, z of each point at which the field is wanted */
  const double *directions; /* likewise for the far field; of any length */
  int64_t reserved[32];
} minibem_problem;

/* ---- Results ---- */

/* POP's metrics, each from 0 to 1:
 *   parallel = load_balance * communication = between_ranks * between_threads
 *   communication = serialization * transfer */
typedef struct {
  double parallel, load_balance, communication, serialization, transfer;
  double between_ranks, between_threads;
  double reserved[5];
} minibem_efficiency;

typedef enum {
  MINIBEM_EVENT_COMPUTE, /* a thread ran a task */
  MINIBEM_EVENT_MPI,     /* a thread was inside MPI; between events a thread is idle */
  MINIBEM_EVENT_MESSAGE, /* a message was ready, then posted at `start` and complete at `end` */
  MINIBEM_EVENT_KERNEL,  /* a thread waited for the device to run a task */
  MINIBEM_EVENT_COPY     /* the main thread copied vectors to or from the device */
} minibem_event_kind;

/* Times are in seconds since a barrier that preceded the run's first product. */
typedef struct {
  minibem_event_kind kind;
  int product, rank, thread;
  double start, end;
  double ready;  /* messages only */
  int64_t bytes; /* messages and copies only */
  int stage;     /* of the plan, from 0; -1 for a call of MPI */
  int chunk;     /* of an allreduce that the event works toward, from 0; or -1 */
  int reserved[2];
} minibem_event;

enum { MINIBEM_CHECKSUM_LENGTH = 4 };

/* A run is complete on rank 0. A figure that does not apply is NaN, and such an array is NULL. */
typedef struct {
  bool valid;
  /* That which was solved on, after any refinement. It lasts until the solver's next run. */
  const minibem_mesh *mesh;
  int64_t triangles, unknowns;
  int vectors;
  const char *formulation;   /* the name of the equation that was solved */
  minibem_matrix matrix;     /* what really ran */
  minibem_strategy strategy; /* what really ran */
  int64_t matrix_bytes;      /* summed over the ranks */
  int64_t rank_bytes;        /* of the rank that holds the most */
  int64_t other_bytes;       /* estimates only: what each process needs beside the matrix */
  int64_t bytes_per_product; /* the most that one rank sends */
  double flops_per_product;
  double matrix_error; /* of sampled rows of a product, against reference quadrature */

  int assembly_count; /* more than 1 if the first matrix was not accurate enough */

  int iterations;
  double residual;   /* recomputed; the worst over the right-hand sides */
  double *history;   /* [iterations + 1]: GMRES's estimate of the worst residual */
  double difference; /* bench: the largest relative distance of a product from the serialized one */

  struct {
    double refinement; /* all that precedes the last mesh's assembly */
    double assembly, verification, solve, fields, total;
    double product, product_low, product_high; /* the median and the quartiles */
    double exposed; /* of one product: what an ideal network would save */
    double product_mean, product_max;
    double compute_only, communication_only; /* bench: medians of the serialized product's parts */
    double descheduled; /* the most that a rank lost to other programs in a mean product */
    double reserved[5];
  } seconds;
  minibem_efficiency efficiency;
  int typical_product; /* the recorded product whose time is the median */
  int64_t event_count;
  minibem_event *events; /* ordered by product, then by rank */

  int conductor_count;
  char **conductor_names;
  double discretisation_error; /* estimated and relative, of a refined capacitance */
  double *farads;              /* [conductor][conductor] */
  double *potential; /* [conductor][point], with that conductor at 1 V and the others at 0 */
  double *pressure;  /* [vector][point], complex; NaN inside a hard or soft body */
  double *far_field; /* [vector][direction], complex */

  /* With settings.surface, for each vector: */
  double *on_triangles; /* the charge density; or, complex, dp/dn: both sides' sum on a screen */
  double *on_vertices;  /* the pressure, complex */

  int64_t product_count;        /* that were timed */
  int64_t messages_per_product; /* the most that one rank sends */
  int64_t peak_bytes;           /* the largest resident size of a rank so far */
  double *rank_compute_seconds; /* [rank], of one product */
  double rating;                /* bench, without compression: GFLOP/s of all timed products */
  double
      overlap; /* bench: (compute_only + communication_only - product) / the smaller of the two */
  double overlap_uncertainty;               /* two standard errors; above 0.25, `overlap` is NaN */
  double checksum[MINIBEM_CHECKSUM_LENGTH]; /* bench: the result's norm, and weighted sums of it */

  char device[MINIBEM_NAME_SIZE]; /* "host", or the name of rank 0's device */

  void *storage; /* private */
  int64_t reserved[13];
} minibem_run;

/* One problem on one mesh. It keeps what does not depend on the frequency from one run to the next.
 * The mesh and the problem's arrays must outlive it, unchanged. */
typedef struct minibem_solver minibem_solver;

/* Refuses a mesh with a fault that would make the problem's answer wrong. */
minibem_status minibem_solver_create(MPI_Comm comm, const minibem_mesh *mesh,
                                     const minibem_problem *problem,
                                     const minibem_settings *settings, minibem_solver **solver);

/* Collective. Assembles, solves and verifies; a capacitance ignores the wavenumber. After
 * MINIBEM_OK or MINIBEM_INVALID, `run` holds the results. */
minibem_status minibem_solve(minibem_solver *solver, double wavenumber, minibem_run *run);

/* Collective. Sets the sizes in `run` to what a solve is expected to have. Those of a
 * capacitance are from before any refinement. With 4 or more right-hand sides it solves one
 * roughly, to count the iterations; otherwise it assembles nothing. */
minibem_status minibem_solver_estimate(minibem_solver *solver, double wavenumber, minibem_run *run);

/* Collective. NULL is allowed. */
void minibem_solver_free(minibem_solver *solver);

/* Galerkin matrices, with constants of height 1 on the triangles (P0) and hats on the vertices
 * (P1). */
typedef enum {
  MINIBEM_V,       /* the single layer, P0 x P0 */
  MINIBEM_K,       /* the double layer, P0 test x P1 trial */
  MINIBEM_D,       /* the hypersingular operator, P1 x P1; closed surfaces only */
  MINIBEM_CALDERON /* [-K V; D K'], from (P1, P0) to (P0, P1); likewise */
} minibem_operator_kind;

/* One such matrix, spread over the ranks. The mesh must outlive it, and is never refined. */
typedef struct minibem_operator minibem_operator;

/* A wavenumber of 0 makes it real, and any other complex. */
minibem_status minibem_operator_assemble(MPI_Comm comm, const minibem_mesh *mesh,
                                         minibem_operator_kind kind, double wavenumber,
                                         const minibem_settings *settings, minibem_operator **op);

/* Collective. y = A x, whole on every rank, in the order of the mesh's triangles and vertices. The
 * arithmetic may be in single precision, so keep the scale of x between 1e-12 and 1e12. */
void minibem_operator_apply(minibem_operator *op, const double *x, double *y);

/* Collective. Fills `run` with the matrix's figures and those of the products so far. */
minibem_status minibem_operator_measure(minibem_operator *op, minibem_run *run);

/* Collective. NULL is allowed. */
void minibem_operator_free(minibem_operator *op);

typedef struct {
  minibem_operator_kind kind;
  double wavenumber; /* 0 for Laplace */
  int products, vectors;
  int strategy_count;
  const minibem_strategy *strategies;
  double duration; /* if positive, each strategy runs for so many seconds, instead of `products` */
  int64_t iterations; /* if positive, each runs so many GMRES iterations instead; not for K */
  int64_t reserved[6];
} minibem_benchmark;

/* Assembles once, then times the product under each strategy in turn, and fills one run for each.
 * The timed region lies between MPI_Pcontrol(1) and MPI_Pcontrol(0), as does a solve's GMRES. */
minibem_status minibem_bench(MPI_Comm comm, const minibem_mesh *mesh,
                             const minibem_benchmark *benchmark, const minibem_settings *settings,
                             minibem_run *runs);

/* Safe after any status of the call that filled `run`. */
void minibem_run_free(minibem_run *run);

#ifdef __cplusplus
}
#endif

#endif
