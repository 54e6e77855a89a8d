#include "product/product.h"

#include "product/modes.h"
#include "product/strategy.h"

Status prepare_plan(Product *product, const ParallelContext *context) {
  const Plan *plan = &product->plan;
  Pool *pool = &product->pool;
  product->buffer = pool_alloc(pool, plan->buffer_length, plan->value_bytes);
  product->pending_tasks = pool_alloc(pool, plan->stage_count, sizeof(atomic_int));
  int own_count = plan->task_count + plan->message_count;
  create_trace(&product->trace, own_count,
               (int)allreduce_max(context, own_count + product->thread_count),
               product->thread_count, pool);
  product->engine =
      (ProgressEngine){.buffer = product->buffer,
                       &product->trace,
                       product->workspace ? product->op->local.list.storage->device : NULL,
                       product->workspace};
  return create_engine(&product->engine, context, plan, pool);
}

Status create_product(Product *product, const Operator *op, minibem_strategy strategy,
                      int vector_count) {
  return create_partial_product(product, op, strategy, vector_count, NO_PART);
}

Status create_partial_product(Product *product, const Operator *op, minibem_strategy strategy,
                              int vector_count, ProductPart removed) {
  const ParallelContext *context = op->context;
  const BlockList *list = &op->local.list;
  *product = (Product){op, .thread_count = list->storage->is_serial ? 1 : context->thread_count};
  Pool *pool = &product->pool;
  strategy.exchange = get_exchange(op);
  strategy = choose_strategy(strategy, list, vector_count, get_process_layout(context));
  ProcessLayout own = {context->rank_count, context->layout.nodes, product->thread_count};
  product->plan = create_empty_plan(strategy, list, vector_count, own, context->core_count);
  Status status = build_plan(&product->plan, &op->local, pool);
  if (!status && list->storage->device)
    status = list->storage->device->create_workspace(&product->workspace, list, vector_count, pool);
  if ((status = synchronize_status(context->comm, status)))
    return status;
  remove_part(&product->plan, removed);
  int width = vector_count * list->component_count;
  product->y_stride = block_list_offset(list, list->domain_count) + ARRAY_PADDING;
  product->sums = pool_alloc(pool, product->thread_count, sizeof(double *));
  product->scratch = pool_alloc(pool, product->thread_count, sizeof(void *));
  for (int thread = 0; thread < product->thread_count && !pool->failed; thread++) {
    product->sums[thread] = pool_alloc(pool, width * product->y_stride, sizeof(double));
    product->scratch[thread] = pool_alloc(pool, get_scratch_bytes(width, op->max_rank), 1);
  }
  product->reserved = pool_alloc(pool, product->thread_count, list->storage->thread_address_bytes);
  return prepare_plan(product, context);
}

void free_product(Product *product) {
  free_engine(&product->engine);
  if (product->workspace)
    product->op->local.list.storage->device->free_workspace(product->workspace);
  pool_free(&product->trace.pool);
  pool_free(&product->pool);
}

void apply_product(Product *product, RowSet held_rows, const double *x, double *y) {
  const Plan *plan = &product->plan;
  pool_release(&product->pool, product->reserved);
  product->reserved = NULL;
  begin_product_trace(&product->trace);
  product->held_rows = held_rows;
  product->x = x;
  product->y = y;
  product->next_task = product->computed_count = product->awaited_count = 0;
  for (int s = 0; s < plan->stage_count; s++)
    atomic_init(&product->pending_tasks[s], plan->stages[s].end_task - plan->stages[s].first_task);
  reset_engine(&product->engine);
  modes[plan->strategy.mode].multiply(product);
  end_product_trace(&product->trace);
}

void restart_trace(Product *product) {
  MPI_Barrier(product->engine.comm);
  clear_trace(&product->trace);
}
