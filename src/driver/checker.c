#include "driver/checker.h"

#include "runtime/checksum.h"

/* Of one comparison, whose error is sqrt(DISTANCE2 / NORM2). */
enum { DISTANCE2, NORM2, NORM_COUNT };

/* In a sum of n products, the relative error of one shrinks by sqrt(n). */
enum { SUM_COUNT = 16 };

static void append_norms(Checker *checker, double distance2, double norm2) {
  POOL_APPEND(&checker->pool, checker->norms, checker->norm_count, distance2);
  POOL_APPEND(&checker->pool, checker->norms, checker->norm_count, norm2);
}

/* The doubles of one result vector that this rank holds: none, if another computes all of it. */
static size_t count_own_values(const Operator *op) {
  const BlockList *list = &op->local.list;
  bool is_idle = list->storage->is_serial && op->context->rank > 0;
  return is_idle ? 0 : (size_t)op->local.row_count * list->component_count;
}

void check_scaled_product(Checker *checker, double scale, const double *y) {
  const Operator *op = checker->product->op;
  const BlockList *list = &op->local.list;
  const double *expected = checker->baseline->y;
  double distance2 = 0, norm2 = 0;
  for (size_t v = 0; v < (size_t)checker->product->plan.vector_count; v++) {
    size_t first = (v * block_list_size(list, TEST) + op->local.first_row) * list->component_count;
#pragma omp simd reduction(+ : distance2, norm2)
    for (size_t i = first; i < first + count_own_values(op); i++) {
      distance2 += (y[i] / scale - expected[i]) * (y[i] / scale - expected[i]);
      norm2 += expected[i] * expected[i];
    }
  }
  append_norms(checker, distance2, norm2);
}

void fill_message_buffer(const Product *part) {
  for (int64_t i = 0; i < part->plan.buffer_length; i++) {
    if (part->plan.value_bytes == sizeof(float))
      ((float *)part->buffer)[i] = 1;
    else
      ((double *)part->buffer)[i] = 1;
  }
}

void check_message_buffer(Checker *checker, const Product *part, bool is_warm_up) {
  uint64_t checksum =
      update_checksum(0, part->buffer, part->plan.buffer_length * part->plan.value_bytes);
  if (is_warm_up)
    checker->buffer_checksum = checksum;
  else
    append_norms(checker, checksum != checker->buffer_checksum, 1);
}

static size_t get_sum_length(const Checker *checker) {
  return count_own_values(checker->product->op) * checker->product->plan.vector_count;
}

void accumulate_product(void *argument, const double *x, const double *y) {
  Checker *checker = argument;
  size_t length = get_sum_length(checker);
  if (checker->accumulated_count == 0) /* the pairs, and one vector for finish_check */
    checker->sums = pool_alloc(&checker->pool, 2 * SUM_COUNT + 1, length * sizeof(double));
  size_t first = 2 * length * (checker->accumulated_count++ % SUM_COUNT);
  for (size_t i = 0; checker->sums && i < length; i++) {
    checker->sums[first + i] += x[i];
    checker->sums[first + length + i] += y[i];
  }
}

/* The matrix is linear, so it maps each sum of inputs to the sum of their results. Where terms
 * cancel, rounding is relative to the input. */
static void check_sums(Checker *checker) {
  size_t length = get_sum_length(checker);
  double gain = checker->baseline->gain;
  for (size_t s = 0; s < (size_t)MIN(checker->accumulated_count, SUM_COUNT); s++) {
    const double *x = checker->sums + 2 * length * s, *expected = x + length;
    double *y = checker->sums + 2 * length * SUM_COUNT, distance2 = 0, norm2 = 0;
    apply_product(checker->product, OWN_ROWS, x, y);
    for (size_t i = 0; i < length; i++) {
      distance2 += (y[i] - expected[i]) * (y[i] - expected[i]);
      norm2 += y[i] * y[i] + gain * gain * x[i] * x[i];
    }
    append_norms(checker, distance2, norm2);
  }
}

Status finish_check(Checker *checker, double *error) {
  const ParallelContext *context = checker->product->op->context;
  Status status = synchronize_pool(context, &checker->pool);
  if (!status)
    check_sums(checker);
  if (!status && !(status = synchronize_pool(context, &checker->pool)))
    allreduce_values(context, checker->norms, checker->norm_count, MPI_SUM);
  *error = 0;
  for (int i = 0; !status && i < checker->norm_count && !isnan(*error); i += NORM_COUNT) {
    const double *norms = checker->norms + i;
    double distance = norms[DISTANCE2] == 0 ? 0 : sqrt(norms[DISTANCE2] / norms[NORM2]);
    *error = distance <= *error ? *error : distance;
  }
  pool_free(&checker->pool);
  return status;
}
