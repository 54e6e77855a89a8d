#include "product/strategy.h"

#include "product/modes.h"

/* Each chunk costs a few microseconds of processor time and some latency, so it should carry at
 * least CHUNK_BYTES for each rank, and follow CHUNK_MATRIX_BYTES of every rank's matrix. Nor should
 * it be larger: above MPI's eager limit, a message must first wait for an acknowledgement. */
static const double CHUNK_BYTES = 16 * 1024;
static const double CHUNK_MATRIX_BYTES = 1 << 20;
enum { MAX_NETWORK_CHUNKS = 512, MAX_NODE_CHUNKS = 4 };

static bool has_transfers(const BlockList *list, ProcessLayout layout) {
  return layout.rank_count > 1 || list->storage->device;
}

/* Even on one node, the stages of a neighbour exchange would make serialized ranks wait. */
static minibem_mode choose_mode(minibem_strategy requested, ProcessLayout layout) {
  if (requested.mode == MINIBEM_MODE_AUTO)
    return layout.node_count > 1 || requested.exchange == MINIBEM_NEIGHBOR ? MINIBEM_POLLING
                                                                           : MINIBEM_SERIALIZED;
  bool lacks_worker = modes[requested.mode].traits.dedicates_thread && layout.thread_count == 1;
  return lacks_worker ? MINIBEM_POLLING : requested.mode;
}

/* Open MPI's MPI_Iallreduce is a tree on few ranks or short vectors, which uses half of a link. */
static minibem_algorithm choose_algorithm(ModeTraits traits, ProcessLayout layout) {
  if (!traits.progresses || layout.node_count == 1)
    return MINIBEM_LIBRARY;
  if (layout.rank_count == 2)
    return MINIBEM_RECURSIVE_DOUBLING;
  return layout.rank_count <= 8 ? MINIBEM_RING : MINIBEM_RABENSEIFNER;
}

/* Where half the time is communication, b batches leave 1 / (4 b) of it exposed, and each batch
 * takes its own pass over the matrix. */
static int choose_batch_count(int width) {
  return (int)lrint(sqrt(get_pass_cost(width) / (4 * get_pass_cost(0))));
}

minibem_strategy choose_strategy(minibem_strategy requested, const BlockList *list,
                                 int vector_count, ProcessLayout layout) {
  minibem_strategy chosen = {choose_mode(requested, layout), requested.exchange, .chunks = 1,
                             .groups = 1, requested.compute_tasks};
  if (chosen.exchange == MINIBEM_NEIGHBOR) {
    chosen.packing = requested.packing ? requested.packing : MINIBEM_DATATYPE;
    return chosen;
  }
  ModeTraits traits = modes[chosen.mode].traits;
  chosen.algorithm = requested.algorithm ? requested.algorithm : choose_algorithm(traits, layout);
  if (!traits.overlaps || !has_transfers(list, layout))
    return chosen;

  int width = vector_count * list->component_count;
  int batch_count = layout.node_count > 1 ? choose_batch_count(width) : 1;
  batch_count = requested.groups ? requested.groups : batch_count;
  chosen.groups = MAX(1, MIN(batch_count, MIN(vector_count, MINIBEM_MAX_CHUNKS)));
  Index row_count = block_list_offset(list, list->domain_count);
  double count = requested.chunks;
  if (!count) {
    double bytes = (double)row_count * width * sizeof(double) / chosen.groups;
    count = fmin(bytes / CHUNK_BYTES, list->bytes / CHUNK_MATRIX_BYTES) / layout.rank_count;
    count = fmin(fmax(count, 2), layout.node_count > 1 ? MAX_NETWORK_CHUNKS : MAX_NODE_CHUNKS);
  }
  chosen.chunks =
      (int)MIN((int64_t)count, MIN(row_count / LEAF, MINIBEM_MAX_CHUNKS / chosen.groups));
  return chosen;
}

Plan create_empty_plan(minibem_strategy strategy, const BlockList *list, int vector_count,
                       ProcessLayout layout, double core_count) {
  ModeTraits traits = modes[strategy.mode].traits;
  int worker_count = layout.thread_count - (traits.dedicates_thread && has_transfers(list, layout));
  return (Plan){strategy,
                traits,
                list->storage->device != NULL,
                vector_count,
                layout.thread_count,
                worker_count,
                .core_count = core_count};
}
