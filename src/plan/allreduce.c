/* Every rank gets the whole result. Blocks are multiplied in the order of the first row that they
 * write, so the rows become final one chunk after another, and each chunk is summed over the ranks
 * while later blocks are multiplied. A serialized product is the case of one chunk. */
#include "plan/planner.h"

#include "plan/schedule.h"

void add_allreduce(const Planner *planner, int64_t offset, int64_t spare_offset, int64_t count,
                   int tag) {
  minibem_algorithm algorithm = planner->plan->strategy.algorithm;
  int rank_count = planner->matrix->partition.rank_count;
  if (algorithm == MINIBEM_LIBRARY) {
    add_message(planner, (Message){MESSAGE_ALLREDUCE, spare_offset, count, offset, .tag = tag});
    return;
  }
  for (int s = 0; s < count_allreduce_steps(algorithm, rank_count); s++) {
    Step step = get_allreduce_step(algorithm, rank_count, planner->matrix->rank, count, s);
    Transfer out = step.send, in = step.receive;
    if (out.count)
      add_message(planner, (Message){MESSAGE_SEND, offset + out.first, out.count, .peer = out.peer,
                                     tag, .step = s});
    if (in.count)
      add_message(planner, (Message){MESSAGE_RECEIVE, (step.add ? spare_offset : offset) + in.first,
                                     in.count, offset + in.first, step.add, .peer = in.peer, tag,
                                     .step = s});
  }
}

/* Some rows of one batch of vectors. */
typedef struct {
  Task rows;
  int multiplied; /* the stages that write these rows, */
  int task_count; /* and the multiplication tasks of the batch among them */
  int summed;     /* the stages up to its allreduce */
} Chunk;

/* The last chunks are the hardest to hide, so the sizes fall in the ratio of 3 to 1. */
static Index get_chunk_start(Index row_count, int chunk, int chunk_count) {
  double t = (double)chunk / chunk_count;
  Index leaves =
      chunk + (Index)((double)(ceil_div(row_count, LEAF) - chunk_count) * t * (3 - t) / 2);
  return (Index)MIN(row_count, (int64_t)LEAF * leaves);
}

/* Moves a chunk's final rows from the threads' sums, or from the device, to the buffer, and sums
 * them over the ranks. */
static void add_chunk_stages(const Planner *planner, Chunk *chunk, int64_t to_spare, int tag) {
  const Plan *plan = planner->plan;
  bool is_single_rank = planner->matrix->partition.rank_count == 1;
  Task rows = chunk->rows;
  int64_t offset = rows.offset;
  int64_t count = rows.count * rows.vector_count * planner->matrix->list.component_count;
  rows.kind = TASK_REDUCE;
  rows.offset = is_single_rank ? offset : get_partial_offset(plan, offset, offset + to_spare);
  int downloaded = 0;
  if (plan->uses_device) {
    add_message(planner, (Message){MESSAGE_DOWNLOAD,
                                   rows.offset,
                                   count,
                                   .tag = tag,
                                   .rows = {(Index)rows.first, (Index)rows.count},
                                   {rows.first_vector, rows.vector_count}});
    downloaded = add_stage(planner, chunk->multiplied, 0);
  } else {
    add_row_tasks(planner, rows);
  }
  if (!is_single_rank)
    add_allreduce(planner, offset, offset + to_spare, count, tag);
  chunk->summed = add_stage(planner, chunk->multiplied, downloaded);
}

/* Ends a stage of multiplication tasks. A device runs one kernel at a time, and so in order. */
static int add_multiplication_stage(const Planner *planner, int loaded) {
  return add_stage(planner, planner->plan->uses_device ? planner->plan->stage_count : loaded,
                   loaded);
}

/* `batch` has the vectors, the rows and their offset; `chunks` is filled. */
static void plan_batch(const Planner *planner, Task batch, Chunk *chunks, int first_tag,
                       int loaded) {
  const Plan *plan = planner->plan;
  const BlockList *list = &planner->matrix->list;
  int chunk_count = plan->strategy.chunks;
  int64_t width = (int64_t)batch.vector_count * list->component_count;
  int64_t to_spare = reserve_buffer(planner, batch.count * width) - batch.offset;
  for (int c = 0; c < chunk_count; c++) {
    Task *rows = &chunks[c].rows;
    *rows = batch;
    rows->first = get_chunk_start((Index)batch.count, c, chunk_count);
    rows->count = get_chunk_start((Index)batch.count, c + 1, chunk_count) - rows->first;
    rows->offset += rows->first * width;
  }
  /* A chunk's reduction follows a few more tasks, so that its worker does not wait for another. */
  int lookahead = plan->uses_device ? 0 : count_concurrent_workers(plan) - 1;
  BlockRangeIterator range = iterate_blocks(list->blocks, 0, list->count, planner->task_bytes);
  for (int task_count = 0, final_count = 0, c = 0; c < chunk_count; task_count++) {
    bool has_next = get_next_range(&range);
    int64_t next_row = has_next ? block_first_result(list, &list->blocks[range.first]) : INT64_MAX;
    for (Chunk *chunk = chunks + final_count;
         final_count < chunk_count && chunk->rows.first + chunk->rows.count <= next_row;
         chunk++, final_count++) {
      chunk->multiplied = add_multiplication_stage(planner, loaded);
      chunk->task_count = task_count;
    }
    for (; c < final_count && (!has_next || chunks[c].task_count + lookahead <= task_count); c++) {
      add_multiplication_stage(planner, loaded);
      add_chunk_stages(planner, &chunks[c], to_spare, first_tag + c);
    }
    if (has_next)
      add_task(planner, (Task){TASK_MULTIPLY, batch.first_vector, batch.vector_count, range.first,
                               .count = range.end - range.first});
  }
}

static IndexRange get_batch(const Plan *plan, int batch) {
  Index first = get_partition_start(plan->vector_count, batch, plan->strategy.groups);
  return (IndexRange){
      first, get_partition_start(plan->vector_count, batch + 1, plan->strategy.groups) - first};
}

/* Returns the number of stages after which a batch of x is where the storage needs it. */
static int add_upload_stage(const Planner *planner, int batch, int loaded) {
  const Plan *plan = planner->plan;
  const BlockList *list = &planner->matrix->list;
  if (!plan->uses_device)
    return loaded;
  IndexRange vectors = get_batch(plan, batch);
  int64_t length = plan->x_stride * list->component_count * list->word_bytes / plan->value_bytes;
  add_message(planner, (Message){MESSAGE_UPLOAD, vectors.first * length, vectors.count * length,
                                 .tag = -1, .vectors = vectors});
  return add_stage(planner, loaded, 0);
}

void plan_allreduce(const Planner *planner, int loaded) {
  const Plan *plan = planner->plan;
  const BlockList *list = &planner->matrix->list;
  Index row_count = block_list_offset(list, list->domain_count - 1) + block_list_size(list, TEST);
  if (planner->matrix->partition.rank_count == 1 && !plan->uses_device) {
    add_block_tasks(planner, TASK_MULTIPLY, 0, list->count);
    int multiplied = add_stage(planner, loaded, loaded);
    add_row_tasks(planner, (Task){TASK_FINISH, 0, plan->vector_count, .count = row_count});
    add_stage(planner, multiplied, loaded);
    return;
  }
  Chunk chunks[MINIBEM_MAX_CHUNKS] = {0};
  int batch_count = plan->strategy.groups, chunk_count = 0, uploaded[MINIBEM_MAX_CHUNKS];
  for (int b = 0; b < batch_count; b++)
    uploaded[b] = add_upload_stage(planner, b, loaded);
  for (int b = 0; b < batch_count; b++, chunk_count += plan->strategy.chunks) {
    IndexRange vectors = get_batch(plan, b);
    Task batch = {TASK_STORE, vectors.first, vectors.count, .count = row_count};
    batch.offset = reserve_buffer(planner, batch.count * vectors.count * list->component_count);
    plan_batch(planner, batch, chunks + chunk_count, chunk_count, uploaded[b]);
  }
  for (const Chunk *chunk = chunks; chunk < chunks + chunk_count; chunk++) {
    add_row_tasks(planner, chunk->rows);
    add_stage(planner, loaded, chunk->summed);
  }
}
