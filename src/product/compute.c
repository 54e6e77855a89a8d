/* What each kind of task computes. An `array` is one real component of one vector. */
#include "product/state.h"

#include <omp.h>
#include <string.h>

static void multiply_operands(const Product *product, const Task *task) {
  const LocalMatrix *matrix = &product->op->local;
  const BlockList *list = &matrix->list;
  size_t first_array = (size_t)task->first_vector * list->component_count;
  int thread = omp_get_thread_num();
  size_t x_stride = product->plan.x_stride;
  Operands operands = {task->vector_count,
                       (char *)product->buffer + first_array * x_stride * list->word_bytes,
                       product->sums[thread] + first_array * product->y_stride,
                       x_stride,
                       product->y_stride,
                       product->scratch[thread],
                       product->op->max_rank,
                       product->workspace,
                       task->first_vector};
  if (task->kind == TASK_MULTIPLY)
    list->storage->multiply_blocks(list, (Index)task->first, (Index)task->count, &operands);
  else
    list->storage->multiply_slices(
        list, matrix->slices + task->first, (Index)task->count, task->kind == TASK_EXPAND,
        get_address(&product->engine, product->plan.coefficient_offset), &operands);
}

/* Copies strided doubles to strided floats or doubles. */
static void convert_values(void *to, int value_bytes, size_t to_stride, const double *from,
                           size_t from_stride, int64_t count) {
  if (value_bytes == sizeof(float))
    for (int64_t i = 0; i < count; i++)
      ((float *)to)[i * to_stride] = (float)from[i * from_stride];
  else
    for (int64_t i = 0; i < count; i++)
      ((double *)to)[i * to_stride] = from[i * from_stride];
}

/* The index of a row of an array in the caller's x (TRIAL) or y (TEST). */
static size_t get_caller_index(const Product *product, int role, size_t array, int64_t row) {
  const LocalMatrix *matrix = &product->op->local;
  size_t component_count = matrix->list.component_count;
  bool is_own = product->held_rows == OWN_ROWS && matrix->partition.rows;
  size_t length = is_own ? matrix->row_count : block_list_size(&matrix->list, role);
  size_t number = array / component_count * length + row - (is_own ? matrix->first_row : 0);
  return number * component_count + array % component_count;
}

static void load_rows(const Product *product, const Task *task, size_t array) {
  const BlockList *list = &product->op->local.list;
  size_t offset = array * product->plan.x_stride + task->first;
  convert_values((char *)product->buffer + offset * list->word_bytes, list->word_bytes, 1,
                 product->x + get_caller_index(product, TRIAL, array, task->first),
                 list->component_count, task->count);
}

/* The rows may cross the padding between two domains. */
static void store_rows(const Product *product, const Task *task, size_t array, const double *values,
                       size_t stride) {
  const BlockList *list = &product->op->local.list;
  size_t domain_width = (size_t)list->component_count * product->plan.vector_count;
  for (int domain = 0; domain < list->domain_count; domain++) {
    int64_t offset = block_list_offset(list, domain);
    int64_t first = MAX(task->first, offset);
    int64_t end = MIN(task->first + task->count, offset + block_list_size(list, TEST));
    size_t index = get_caller_index(product, TEST, domain * domain_width + array, first - offset);
    if (first < end)
      convert_values(product->y + index, sizeof(double), list->component_count,
                     values + (first - task->first) * stride, stride, end - first);
  }
}

static void accumulate_rows(const Product *product, const Task *task, size_t array,
                            const void *values, size_t stride) {
  bool is_single = product->plan.value_bytes == sizeof(float);
  double *sums = product->sums[omp_get_thread_num()] + array * product->y_stride + task->first;
  for (int64_t i = 0; i < task->count; i++)
    sums[i] +=
        is_single ? ((const float *)values)[i * stride] : ((const double *)values)[i * stride];
}

/* No running task writes these rows, so all threads' sums can be read, and cleared. */
static void reduce_threads(const Product *product, const Task *task, size_t array, void *values,
                           size_t stride) {
  size_t offset = array * product->y_stride + task->first;
  double *total = product->sums[0] + offset;
  for (int thread = 1; thread < product->thread_count; thread++) {
    add_values(total, product->sums[thread] + offset, task->count);
    memset(product->sums[thread] + offset, 0, task->count * sizeof *total);
  }
  if (task->kind == TASK_FINISH)
    store_rows(product, task, array, total, 1);
  else
    convert_values(values, product->plan.value_bytes, stride, total, 1, task->count);
  memset(total, 0, task->count * sizeof *total);
}

static void copy_rows(const Product *product, const Task *task) {
  size_t component_count = product->op->local.list.component_count;
  size_t first_array = task->first_vector * component_count;
  size_t width = task->vector_count * component_count;
  for (size_t array = first_array; array < first_array + width; array++) {
    if (task->kind == TASK_LOAD) {
      load_rows(product, task, array);
      continue;
    }
    void *values = get_address(&product->engine, task->offset + (int64_t)(array - first_array));
    if (task->kind == TASK_STORE)
      store_rows(product, task, array, values, width);
    else if (task->kind == TASK_ACCUMULATE)
      accumulate_rows(product, task, array, values, width);
    else
      reduce_threads(product, task, array, values, width);
  }
}

static void copy_ranges(const Product *product, const Task *task) {
  const Range *first = product->plan.ranges + task->first;
  int64_t offset = task->offset;
  for (const Range *range = first; range < first + task->count; offset += range++->count) {
    void *packed = get_address(&product->engine, offset),
         *scattered = get_address(&product->engine, range->offset);
    memcpy(task->kind == TASK_PACK ? packed : scattered,
           task->kind == TASK_PACK ? scattered : packed, range->count * product->plan.value_bytes);
  }
}

void compute_task(Product *product, int index) {
  const Task *task = &product->plan.tasks[index];
  double start = get_trace_time(&product->trace);

  if (task->kind <= TASK_EXPAND)
    multiply_operands(product, task);
  else if (task->kind < TASK_PACK)
    copy_rows(product, task);
  else
    copy_ranges(product, task);
  record_task(&product->trace, index, start);
  product->pending_tasks[task->stage]--;
}
