/* A rank holds only its own rows, and sends a neighbour at most two messages:
 *
 *   1. the rows of x that its dense blocks need, and the coefficients for its factor slices;
 *   2. what our dense blocks have added to its rows of y.
 *
 * The local blocks are multiplied while these are in flight, in proportion to their sizes. */
#include "plan/planner.h"

#include <stdlib.h>

enum { X_TAG, Y_TAG };

/* A contiguous part of the first message. Sender and receiver sort by the same key. */
typedef struct {
  Traffic traffic;
  int peer;
  int64_t key[3];
  Range range;
} MessageSegment;

typedef struct {
  MessageSegment *items;
  size_t count;
  Pool pool;
} SegmentList;

static void add_segment(SegmentList *segments, MessageSegment segment) {
  if (segment.range.count > 0)
    POOL_APPEND(&segments->pool, segments->items, segments->count, segment);
}

static int compare_segments(const void *first, const void *second) {
  const MessageSegment *a = first, *b = second;
  int64_t difference =
      a->traffic != b->traffic ? (int)a->traffic - (int)b->traffic : a->peer - b->peer;
  for (int i = 0; i < 3 && !difference; i++)
    difference = a->key[i] - b->key[i];
  return (difference > 0) - (difference < 0);
}

static void list_segments(const Planner *planner, int64_t width, SegmentList *segments) {
  const LocalMatrix *matrix = planner->matrix;
  Plan *plan = planner->plan;
  for (const Halo *halo = matrix->halos; halo < matrix->halos + matrix->halo_count; halo++) {
    for (int64_t array = 0; halo->traffic <= RECEIVE_X && array < width; array++) {
      Range rows = {array * plan->x_stride + halo->first, halo->count};
      add_segment(segments,
                  (MessageSegment){halo->traffic, halo->peer, {-1, array, halo->first}, rows});
    }
  }
  plan->coefficient_offset = reserve_buffer(planner, width * matrix->coefficient_count);
  for (Index s = 0; s < matrix->slice_count; s++) {
    const FactorSlice *slice = &matrix->slices[s];
    const Block *block = &slice->block;
    int64_t result = block_first_result(&matrix->list, block);
    int64_t corner = block->first[TEST] + (int64_t)block->first[TRIAL];
    Range out = {plan->coefficient_offset + slice->output_offset * width, block->rank * width};
    Range in = {plan->coefficient_offset + slice->input_offset * width, out.count};
    Index rows[2];
    for (int peer = -1; get_next_holder(matrix, block, !slice->role, &peer, rows);
         in.offset += in.count) {
      if (is_slice_active(&matrix->list, slice, false))
        add_segment(segments, (MessageSegment){SEND_X, peer, {result, corner, slice->role}, out});
      if (is_slice_active(&matrix->list, slice, true))
        add_segment(segments,
                    (MessageSegment){RECEIVE_X, peer, {result, corner, !slice->role}, in});
    }
  }
  if (segments->count > 0)
    qsort(segments->items, segments->count, sizeof(MessageSegment), compare_segments);
}

/* Adds a message for each neighbour and direction, and merges its adjacent ranges. Returns the
 * number of values in them. */
static int64_t add_x_messages(const Planner *planner, const SegmentList *segments) {
  Plan *plan = planner->plan;
  int64_t value_count = 0;
  for (size_t s = 0; s < segments->count && !planner->pool->failed;) {
    const MessageSegment *first = &segments->items[s];
    bool sends = first->traffic == SEND_X;
    Message message = {sends ? MESSAGE_SEND : MESSAGE_RECEIVE, .is_preposted = !sends,
                       plan->range_count, .peer = first->peer, X_TAG};
    for (; s < segments->count && segments->items[s].traffic == first->traffic &&
           segments->items[s].peer == first->peer;
         s++) {
      Range range = segments->items[s].range, *end = plan->ranges + plan->range_count;
      if (message.range_count > 0 && end[-1].offset + end[-1].count == range.offset)
        end[-1].count += range.count;
      else
        plan->ranges[plan->range_count++] = range;
      message.range_count = plan->range_count - message.first_range;
      message.count += range.count;
    }
    value_count += message.count;
    add_message(planner, message);
  }
  return value_count;
}

/* The values of y that are sent or received. */
static int64_t count_y_values(const Planner *planner, Traffic traffic) {
  const LocalMatrix *matrix = planner->matrix;
  int64_t row_count = 0;
  for (const Halo *halo = matrix->halos; halo < matrix->halos + matrix->halo_count; halo++)
    row_count += halo->traffic == traffic ? halo->count : 0;
  return row_count * planner->plan->vector_count * matrix->list.component_count;
}

/* The halos of y are stored consecutively from `offset`, with one message for each neighbour. */
static void add_y_messages(const Planner *planner, Traffic traffic, int64_t offset) {
  const LocalMatrix *matrix = planner->matrix;
  const Halo *end = matrix->halos + matrix->halo_count;
  Message message = {traffic == SEND_Y ? MESSAGE_SEND : MESSAGE_RECEIVE, offset,
                     .is_preposted = traffic == RECEIVE_Y, .tag = Y_TAG};
  for (const Halo *halo = matrix->halos; halo < end; halo++) {
    if (halo->traffic != traffic)
      continue;
    message.peer = halo->peer;
    message.count +=
        (int64_t)halo->count * planner->plan->vector_count * matrix->list.component_count;
    if (halo + 1 == end || halo[1].traffic != traffic || halo[1].peer != halo->peer) {
      add_message(planner, message);
      message.offset += message.count;
      message.count = 0;
    }
  }
}

static void add_y_tasks(const Planner *planner, Traffic traffic, TaskKind kind, int64_t offset) {
  const LocalMatrix *matrix = planner->matrix;
  int vector_count = planner->plan->vector_count;
  for (const Halo *halo = matrix->halos; halo < matrix->halos + matrix->halo_count; halo++) {
    if (halo->traffic != traffic)
      continue;
    add_row_tasks(planner,
                  (Task){kind, 0, vector_count, halo->first, halo->count, .offset = offset});
    offset += (int64_t)halo->count * vector_count * matrix->list.component_count;
  }
}

/* The number of local blocks that hold `bytes`. */
static Index count_blocks(const LocalMatrix *matrix, double bytes) {
  Index count = 0;
  while (count < matrix->local_end && bytes > 0)
    bytes -= matrix->list.blocks[count++].bytes;
  return count;
}

static void add_stages(const Planner *planner, const SegmentList *segments, int loaded) {
  const LocalMatrix *matrix = planner->matrix;
  const BlockList *list = &matrix->list;
  add_block_tasks(planner, TASK_PROJECT, 0, matrix->slice_count);
  int projected = add_stage(planner, loaded, 0);
  double x_count = (double)add_x_messages(planner, segments);
  add_packing_tasks(planner, MESSAGE_SEND);
  int x_exchanged = add_stage(planner, projected, 0);

  int64_t sent_count = count_y_values(planner, SEND_Y);
  int64_t received_count = count_y_values(planner, RECEIVE_Y);
  double x_fraction = x_count / fmax(x_count + (double)(sent_count + received_count), 1);
  Index early_end = count_blocks(matrix, x_fraction * get_local_bytes(matrix));
  add_block_tasks(planner, TASK_MULTIPLY, 0, early_end);
  int before_unpacking = add_stage(planner, loaded, 0);
  add_packing_tasks(planner, MESSAGE_RECEIVE);
  int unpacked = add_stage(planner, loaded, x_exchanged);
  if (unpacked == before_unpacking)
    unpacked = loaded;

  add_block_tasks(planner, TASK_MULTIPLY, matrix->local_end, matrix->halo_end);
  int halo_multiplied = add_stage(planner, unpacked, x_exchanged);
  int64_t sent_offset = reserve_buffer(planner, sent_count);
  int64_t received_offset = reserve_buffer(planner, received_count);
  add_y_tasks(planner, SEND_Y, TASK_REDUCE, sent_offset);
  add_y_messages(planner, SEND_Y, sent_offset);
  add_y_messages(planner, RECEIVE_Y, received_offset);
  int y_exchanged = add_stage(planner, halo_multiplied, 0);

  add_block_tasks(planner, TASK_MULTIPLY, early_end, matrix->local_end);
  add_block_tasks(planner, TASK_EXPAND, 0, matrix->slice_count);
  add_stage(planner, unpacked, x_exchanged);
  add_y_tasks(planner, RECEIVE_Y, TASK_ACCUMULATE, received_offset);
  int accumulated = add_stage(planner, loaded, y_exchanged);
  for (int domain = 0; domain < list->domain_count; domain++)
    add_row_tasks(planner, (Task){TASK_FINISH, 0, planner->plan->vector_count,
                                  block_list_offset(list, domain) + matrix->first_row,
                                  .count = matrix->row_count});
  add_stage(planner, accumulated, 0);
}

void plan_neighbor(const Planner *planner, int loaded) {
  SegmentList segments = {0};
  list_segments(planner,
                (int64_t)planner->plan->vector_count * planner->matrix->list.component_count,
                &segments);
  planner->plan->ranges = pool_alloc(planner->pool, segments.count, sizeof(Range));
  planner->pool->failed |= segments.pool.failed;
  add_stages(planner, &segments, loaded);
  pool_free(&segments.pool);
}
