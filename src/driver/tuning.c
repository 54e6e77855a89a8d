/* Predictions on a calibrated network: for `auto`, and for minibem_predict. */
#include "driver/estimate.h"

#include "performance/prediction.h"
#include "product/modes.h"
#include "product/strategy.h"

#include <string.h>

/* A prediction leaves out the delays of polling, so it must gain this fraction to replace an
 * earlier, simpler candidate. */
static const double MIN_GAIN = 0.03;

enum { MAX_CANDIDATES = 256, MAX_TRIED_CHUNKS = 128, FITTING_ROUNDS = 3 };

typedef struct {
  ProcessLayout layout;
  double core_count; /* of each rank */
  int vector_count;
  minibem_network network;
  double matrix_rate; /* see predict_product */
  Pool pool;
  LocalMatrix *matrices; /* of every rank, from the last prediction */
} Machine;

/* The first is what the plain rule chooses. Those of one exchange are adjacent. */
typedef struct {
  int count;
  minibem_strategy strategies[MAX_CANDIDATES];
  double seconds[MAX_CANDIDATES];
} Candidates;

/* A calibration that has both kinds of link serves any number of ranks on a node. */
static minibem_network get_network(const Discretization *bem, int node_rank_count) {
  minibem_network network = *bem->settings.network;
  network.node_ranks = network.node_ranks > 1 ? node_rank_count : 1;
  return network;
}

/* Open choices follow the plain rule. */
static Status predict_strategy(BlockList *list, Machine *machine, minibem_strategy strategy,
                               minibem_run *run) {
  ProcessLayout layout = machine->layout;
  strategy.exchange = choose_exchange(strategy.exchange, list, layout);
  Plan plan = create_empty_plan(choose_strategy(strategy, list, machine->vector_count, layout),
                                list, machine->vector_count, layout, machine->core_count);
  const Partition *last = machine->matrices ? &machine->matrices->partition : NULL;
  if (!last || last->rank_count != layout.rank_count ||
      !last->rows != (strategy.exchange == MINIBEM_ALLREDUCE)) {
    pool_free(&machine->pool);
    machine->matrices =
        create_all_matrices(list, layout.rank_count, strategy.exchange, &machine->pool);
  }
  return machine->matrices ? predict_product(machine->matrices, plan, &machine->network,
                                             machine->matrix_rate, run)
                           : pool_status(&machine->pool);
}

static void add_candidate(Candidates *candidates, minibem_strategy requested, const BlockList *list,
                          const Machine *machine) {
  minibem_strategy strategy =
      choose_strategy(requested, list, machine->vector_count, machine->layout);
  for (int c = 0; c < candidates->count; c++)
    if (!memcmp(&candidates->strategies[c], &strategy, sizeof strategy))
      return;
  if (candidates->count < MAX_CANDIDATES)
    candidates->strategies[candidates->count++] = strategy;
}

/* The library's nonblocking allreduce is unlike its blocking one, which alone was calibrated. */
static void list_candidates(Candidates *candidates, minibem_strategy requested,
                            const BlockList *list, const Machine *machine) {
  static const minibem_mode tried[] = {MINIBEM_SERIALIZED, MINIBEM_POLLING, MINIBEM_TASKS};
  add_candidate(candidates, requested, list, machine);
  for (size_t m = 0; m < LENGTH(tried); m++) {
    for (minibem_algorithm a = MINIBEM_LIBRARY; a <= MINIBEM_RABENSEIFNER; a++) {
      for (int chunk_count = 2; chunk_count <= MAX_TRIED_CHUNKS; chunk_count *= 4) {
        minibem_strategy strategy = requested;
        strategy.mode = requested.mode ? requested.mode : tried[m];
        if (!requested.algorithm && (a != MINIBEM_LIBRARY || !modes[strategy.mode].traits.overlaps))
          strategy.algorithm = a;
        strategy.chunks = requested.chunks ? requested.chunks : chunk_count;
        add_candidate(candidates, strategy, list, machine);
      }
    }
  }
}

Status tune_strategy(const Discretization *bem, int vector_count, minibem_strategy *strategy) {
  const ParallelContext *context = bem->context;
  if (!bem->settings.network || context->rank_count == 1 || strategy->mode == MINIBEM_REFERENCE ||
      bem->settings.device)
    return MINIBEM_OK;
  Machine machine = {
      get_process_layout(context), -allreduce_max(context, -context->core_count), vector_count,
      .network = get_network(bem, (int)ceil_div(context->rank_count, context->layout.nodes))};
  machine.matrix_rate = machine.network.read_rate / machine.core_count;
  SCOPED_POOL(pool);
  BlockList list;
  Status status = estimate_matrix_size(bem, &list, &(minibem_run){0}, &pool);
  Candidates candidates = {0};
  minibem_strategy requested = *strategy;
  requested.packing = requested.packing ? requested.packing : machine.network.packing;
  for (minibem_exchange e = MINIBEM_EXCHANGE_AUTO; e <= MINIBEM_NEIGHBOR; e++) {
    requested.exchange =
        choose_exchange(strategy->exchange ? strategy->exchange : e, &list, machine.layout);
    list_candidates(&candidates, requested, &list, &machine);
  }
  for (int c = context->rank; !status && c < candidates.count; c += context->rank_count) {
    minibem_run run = {0};
    status = predict_strategy(&list, &machine, candidates.strategies[c], &run);
    candidates.seconds[c] = run.seconds.product;
  }
  pool_free(&machine.pool);
  if ((status = synchronize_status(context->comm, status)))
    return status;
  allreduce_values(context, candidates.seconds, candidates.count, MPI_SUM);
  int best = 0;
  for (int c = 1; c < candidates.count; c++)
    if (candidates.seconds[c] < (1 - MIN_GAIN) * candidates.seconds[best])
      best = c;
  *strategy = candidates.strategies[best];
  return MINIBEM_OK;
}

static void scale_blocks(BlockList *list, double factor) {
  for (Block *block = list->blocks; block < list->blocks + list->count; block++)
    block->bytes *= (float)factor;
  list->bytes *= factor;
}

/* Fits the matrix rate to the measured time. `size_factor` is the measured size over the estimated
 * one. */
static Status fit_machine(const Discretization *bem, const minibem_timing *timing, Machine *machine,
                          double *size_factor) {
  SCOPED_POOL(pool);
  BlockList list;
  Status status = estimate_matrix_size(bem, &list, &(minibem_run){0}, &pool);
  if (!status) {
    *size_factor = (double)timing->matrix_bytes / list.bytes;
    scale_blocks(&list, *size_factor);
  }
  for (int round = 0; !status && round < FITTING_ROUNDS; round++) {
    minibem_run run = {0};
    status = predict_strategy(&list, machine, timing->strategy, &run);
    machine->matrix_rate *= (run.seconds.product - run.seconds.exposed) / timing->seconds;
  }
  machine->matrices = NULL; /* they refer to `list` */
  return status;
}

Status predict_runs(const Discretization *timed, const Discretization *predicted,
                    const minibem_timing *timing, const minibem_questions *questions,
                    minibem_run *runs) {
  int node_rank_count = questions->node_ranks ? questions->node_ranks : timing->node_ranks;
  Machine machine = {{timing->ranks, 1, timing->threads},
                     timing->cores,
                     timing->vectors,
                     get_network(timed, node_rank_count),
                     .matrix_rate = timed->settings.network->read_rate};
  SCOPED_POOL(pool);
  BlockList list;
  double size_factor = 1;
  Status status = fit_machine(timed, timing, &machine, &size_factor);
  if (!status && !(status = estimate_matrix_size(predicted, &list, runs, &pool)))
    scale_blocks(&list, size_factor);
  if (questions->threads)
    machine.core_count = machine.layout.thread_count = questions->threads;
  for (int r = 0; !status && r < questions->rank_count * questions->strategy_count; r++) {
    minibem_run *run = &runs[r];
    machine.layout.rank_count = questions->ranks[r / questions->strategy_count];
    machine.layout.node_count = (int)ceil_div(machine.layout.rank_count, node_rank_count);
    run->valid = true;
    run->triangles = runs->triangles;
    run->unknowns = runs->unknowns;
    run->matrix = runs->matrix;
    run->matrix_bytes = llround(list.bytes);
    run->vectors = timing->vectors;
    run->flops_per_product = NAN;
    status = predict_strategy(&list, &machine, questions->strategies[r % questions->strategy_count],
                              run);
  }
  pool_free(&machine.pool);
  return status;
}
