/* The models are fitted to single messages alone, and then judged on allreduces. */
#include "calibration/calibration.h"

#include "base/quantile.h"
#include "calibration/probe.h"
#include "performance/link.h"

#include <math.h>

/* No larger allreduce is timed once the models expect the fastest to take this long. */
static const double MAX_ALLREDUCE_SECONDS = 1;

/* A datatype is kept unless packing by the threads saves this fraction, which noise does not. */
static const double MIN_SAVING = 0.1;

static Status measure_links(const ParallelContext *context, minibem_network *network) {
  bool is_on_root_node = context->node_leader == 0;
  double peers[] = {is_on_root_node ? context->rank_count : context->rank,
                    is_on_root_node && context->rank > 0 ? context->rank : context->rank_count};
  allreduce_values(context, peers, LENGTH(peers), MPI_MIN);
  bool has_both = MAX(peers[0], peers[1]) < context->rank_count;
  network->node_ranks = has_both ? (int)allreduce_sum(context, is_on_root_node) : 1;
  Status status = measure_link(context, has_both ? (int)peers[0] : 1, &network->link);
  return status || !has_both ? status : measure_link(context, (int)peers[1], &network->within);
}

static Status measure_sums(const ParallelContext *context, minibem_calibration *calibration) {
  const minibem_network *network = &calibration->network;
  Status status = MINIBEM_OK;
  int64_t bytes = MINIBEM_SMALLEST_SUM;
  for (int size = 0; size < MINIBEM_SUM_SIZES; size++, bytes *= 4) {
    Cost fastest = network_sum_cost(network, MINIBEM_HOCKNEY, MINIBEM_LIBRARY, context->rank_count,
                                    (double)bytes);
    if (size > 0 && fastest.busy > MAX_ALLREDUCE_SECONDS)
      break;
    for (minibem_algorithm a = MINIBEM_LIBRARY; !status && a <= MINIBEM_RABENSEIFNER; a++) {
      minibem_collective *sum = &calibration->collectives[calibration->collective_count++];
      *sum = (minibem_collective){a, .bytes = bytes};
      for (minibem_model model = 0; model < MINIBEM_MODELS; model++)
        sum->predicted[model] =
            cost_seconds(network_sum_cost(network, model, a, context->rank_count, (double)bytes));
      status = measure_allreduce(context, a, bytes, &sum->measured);
    }
  }
  return status;
}

void validate_calibration(minibem_calibration *calibration) {
  for (minibem_model model = 0; model < MINIBEM_MODELS; model++) {
    double errors[LENGTH(calibration->collectives)];
    int count = 0;
    for (int i = 0; i < calibration->collective_count; i++) {
      const minibem_collective *sum = &calibration->collectives[i];
      if (sum->bytes >= MINIBEM_LARGE_SUM)
        errors[count++] = fabs(sum->predicted[model] / sum->measured - 1);
    }
    calibration->median_error[model] = count > 0 ? compute_quantile(errors, count, 0.5) : NAN;
  }
  calibration->network.invalid =
      100 * calibration->median_error[MINIBEM_HOCKNEY] > MINIBEM_MAX_ERROR_PERCENT;
}

/* A product's ranges are short: a few coefficients, or the rows of a leaf. */
static minibem_packing choose_packing(const minibem_packing_times *times) {
  double datatype = times->blocks[1].datatype + times->blocks[2].datatype;
  double thread_count = times->blocks[1].threads + times->blocks[2].threads;
  return thread_count < (1 - MIN_SAVING) * datatype ? MINIBEM_THREADS : MINIBEM_DATATYPE;
}

Status measure_calibration(const ParallelContext *context, minibem_calibration *calibration) {
  minibem_network *network = &calibration->network;
  Status status = measure_links(context, network);
  if (status || (status = measure_memory_rates(context, network)) ||
      (status = measure_packing(context, &calibration->packing)) ||
      (status = measure_sums(context, calibration)))
    return status;
  network->nodes = context->layout.nodes;
  network->packing = choose_packing(&calibration->packing);
  validate_calibration(calibration);
  return MINIBEM_OK;
}
