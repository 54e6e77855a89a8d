#include "product/operator.h"

#include "product/assembly.h"
#include "product/redistribution.h"

#include "storage/selection.h"

static Status partition_operator(Operator *op, BlockList list, const minibem_settings *settings,
                                 double available_bytes) {
  const ParallelContext *context = op->context;
  SCOPED_POOL(scratch);
  Partition partition;
  Status status = build_blocks(&list, settings, context->rank_count, available_bytes, &scratch);
  if (!status)
    status = partition_blocks(
        &partition, &list, context->rank_count,
        choose_exchange(settings->strategy.exchange, &list, get_process_layout(context)),
        &op->pool);
  if (!status)
    status = create_local_matrix(&op->local, &list, &partition, context->rank, &op->pool);
  const DeviceOperations *device = list.storage->device;
  if (!status && device &&
      !(status = device->get_name(settings->device, context->node_rank, op->device_name)))
    status =
        device->create_matrix(&op->local.list, settings->device, context->node_rank, &op->pool);
  return status;
}

/* The split blocks come first, so that their copies are freed before the rest is stored. */
static Status assemble_local_matrix(Operator *op, Assembly *assembly, Pool *scratch) {
  const ParallelContext *context = op->context;
  LocalMatrix *matrix = &op->local;
  BlockList *list = &matrix->list;
  for (Index b = 0; b < list->count; b++)
    assembly->total_work += list->blocks[b].work;
  op->block_pools = pool_alloc(&op->pool, context->thread_count, sizeof(Pool));
  Status status = pool_status(&op->pool);
  for (int domain = 0; !status && domain < list->domain_count; domain++) {
    Integral *integral = &list->integral[domain];
    integral->tolerance =
        list->tolerance; /* of the worst entry; a typical one is 10 times better */
    status = IN_PRECISION(list, integral_prepare)(integral, get_scene_box(list), true, scratch);
  }
  if (matrix->partition.rows) {
    if (!status)
      status = assemble_blocks(assembly, matrix->halo_end, list->count, op->block_pools);
    status = synchronize_status(context->comm, status);
    if (!status)
      status = redistribute_factors(matrix, context, op->block_pools, &op->pool);
  }
  if (list->storage->device) /* its blocks take no memory of the host */
    assembly->max_bytes = INFINITY;
  if (!status)
    status = assemble_blocks(assembly, 0, matrix->halo_end, op->block_pools);
  return status || !list->storage->device ? status
                                          : list->storage->device->get_assembly_status(list);
}

static void count_costs(Operator *op) {
  const LocalMatrix *matrix = &op->local;
  const BlockList *list = &matrix->list;
  double entry_count = 0;
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++) {
    double rows = block_size(list, block, TEST), columns = block_size(list, block, TRIAL);
    entry_count += (block->low_rank ? (rows + columns) * block->rank : rows * columns) *
                   (1 + block_mirrored(list, block));
    op->max_rank = MAX(op->max_rank, block->rank);
  }
  for (Index s = 0; s < matrix->slice_count; s++)
    op->max_rank = MAX(op->max_rank, matrix->slices[s].block.rank);
  double bytes = get_local_bytes(matrix) +
                 (double)(list->count * sizeof(Block) + matrix->slice_count * sizeof(FactorSlice));
  op->rank_bytes = allreduce_max(op->context, bytes);
  op->bytes = allreduce_sum(op->context, bytes);
  op->flop_count =
      allreduce_sum(op->context, 2 * entry_count * list->component_count * list->component_count);
}

Status assemble_operator(Operator *op, const ParallelContext *context, BlockList list,
                         const minibem_settings *settings, double other_bytes, const char *phase) {
  *op = (Operator){.context = context, .device_name = "host"};
  Assembly assembly = {&op->local.list, context->thread_count, context->rank == 0 ? settings : NULL,
                       phase, .max_bytes = get_available_bytes(context) - other_bytes};
  SCOPED_POOL(scratch);
  Status status =
      synchronize_status(context->comm, partition_operator(op, list, settings, assembly.max_bytes));
  if (!status)
    status = synchronize_status(context->comm, assemble_local_matrix(op, &assembly, &scratch));
  report_assembly(&assembly, 1);
  if (!status)
    count_costs(op);
  return status;
}

void free_operator(Operator *op) {
  if (op->local.list.device_matrix)
    op->local.list.storage->device->free_matrix(&op->local.list);
  for (int thread = 0; op->block_pools && thread < op->context->thread_count; thread++)
    pool_free(&op->block_pools[thread]);
  pool_free(&op->pool);
  *op = (Operator){0};
}

void allgather_vectors(const Operator *op, int vector_count, double *values) {
  const BlockList *list = &op->local.list;
  const Partition *partition = &op->local.partition;
  int row_count = block_list_size(list, TEST), counts[partition->rank_count];
  for (int rank = 0; partition->rows && rank < partition->rank_count; rank++)
    counts[rank] = partition->rows[rank + 1] - partition->rows[rank];
  MPI_Datatype type = list->component_count == 1 ? MPI_DOUBLE : MPI_C_DOUBLE_COMPLEX;
  for (int v = 0; v < vector_count; v++, values += (size_t)list->component_count * row_count) {
    if (partition->rows)
      MPI_Allgatherv(MPI_IN_PLACE, 0, type, values, counts, partition->rows, type,
                     op->context->comm);
    else if (list->storage->is_serial)
      MPI_Bcast(values, row_count, type, 0, op->context->comm);
  }
}
