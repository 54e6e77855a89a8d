/* The longer side is split into patches, which are distributed over the ranks and threads. */
#include "physics/direct.h"

#include <string.h>

enum {
  LONG_SIDE = 256,
  SHORT_SIDE = 64
}; /* functions of the longer and the shorter side in one block */

typedef struct {
  const ParallelContext *context;
  Integral integral;
  int long_role;
  int vector_count;
  const double *x;
  double *y;
  Index wave_count;
  const Vec3 *waves;
} Direct;

/* One thread's. */
typedef struct {
  Pool pool;
  Patch run, *short_patch; /* a patch for each SHORT_SIDE functions of the shorter side */
  double *entries;
} Worker;

/* Adds one row's product with x[first ..] to each vector of y. */
static void add_row(const Direct *direct, const double *entries, Index row, size_t rows,
                    const Patch *columns) {
  size_t component_count = count_components(&direct->integral);
  size_t length = direct->integral.space[TRIAL]->count;
  for (size_t v = 0; v < (size_t)direct->vector_count; v++) {
    const double *x = direct->x + (v * length + columns->first) * component_count;
    const double *imaginary = entries + padded(columns->count);
    double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (size_t j = 0; j < (size_t)columns->count; j++) {
      re += component_count == 1 ? entries[j] * x[j]
                                 : entries[j] * x[2 * j] - imaginary[j] * x[2 * j + 1];
      im += component_count == 1 ? 0 : entries[j] * x[2 * j + 1] + imaginary[j] * x[2 * j];
    }
    for (size_t part = 0; part < component_count; part++)
#pragma omp atomic
      direct->y[(v * rows + row) * component_count + part] += part ? im : re;
  }
}

static void multiply_patch(const Direct *direct, Worker *worker) {
  const Integral *integral = &direct->integral;
  int role = !direct->long_role;
  Index count = integral->space[role]->count;
  for (Index first = 0; first < count; first += SHORT_SIDE) {
    Patch *short_patch = &worker->short_patch[first / SHORT_SIDE];
    if (!short_patch->count && !patch_set_double(short_patch, integral, role, first,
                                                 MIN(SHORT_SIDE, count - first), &worker->pool))
      return;
    Patch *rows = role == TEST ? short_patch : &worker->run;
    Patch *columns = role == TEST ? &worker->run : short_patch;
    size_t stride = padded(columns->count);
    if (!integral_block_double(integral, rows, columns, worker->entries, stride, &worker->pool))
      return;
    for (Index i = 0; i < rows->count; i++)
      add_row(direct, worker->entries + i * stride * count_components(integral), rows->first + i,
              integral->space[TEST]->count, columns);
  }
}

static void integrate_waves_on_patch(const Direct *direct, Worker *worker) {
  Patch *run = &worker->run;
  size_t stride = padded(run->count);
  size_t length = direct->integral.space[TRIAL]->count;
  for (Index w = 0; w < direct->wave_count; w++) {
    if (!integral_wave_double(&direct->integral, run, direct->waves[w], worker->entries, stride,
                              &worker->pool))
      return;
    if (direct->x)
      add_row(direct, worker->entries, w, direct->wave_count, run);
    for (size_t i = 0; !direct->x && i < 2 * (size_t)run->count; i++)
      direct->y[2 * (w * length + run->first) + i] = worker->entries[i % 2 * stride + i / 2];
  }
}

static Status distribute_patches(Direct direct, Box scene, size_t results) {
  const ParallelContext *context = direct.context;
  Index count = direct.integral.space[direct.long_role]->count;
  Index runs = (Index)ceil_div(count, LONG_SIDE);
  memset(direct.y, 0, results * sizeof(double));
  SCOPED_POOL(pool);
  size_t failed = 0;
  if (!integral_prepare_double(&direct.integral, scene, false, &pool)) {
#pragma omp parallel reduction(| : failed)
    {
      Worker worker = {0};
      worker.entries = pool_alloc(&worker.pool, (size_t)2 * LONG_SIDE * SHORT_SIDE, sizeof(double));
      worker.short_patch = pool_alloc(
          &worker.pool, ceil_div(direct.integral.space[!direct.long_role]->count, SHORT_SIDE),
          sizeof(Patch));
#pragma omp for schedule(dynamic)
      for (Index r = context->rank; r < runs; r += context->rank_count)
        if (!worker.pool.failed &&
            patch_set_double(&worker.run, &direct.integral, direct.long_role, r * LONG_SIDE,
                             MIN(LONG_SIDE, count - r * LONG_SIDE), &worker.pool))
          (direct.waves ? integrate_waves_on_patch : multiply_patch)(&direct, &worker);
      failed = worker.pool.failed;
      pool_free(&worker.pool);
    }
  }
  pool.failed |= failed;
  Status status = synchronize_pool(context, &pool);
  allreduce_values(context, direct.y, (int64_t)results, MPI_SUM);
  return status;
}

Status multiply_directly(const ParallelContext *context, Integral integral, Box scene,
                         int vector_count, const double *x, double *y) {
  size_t rows = integral.space[TEST]->count;
  int long_role = rows > (size_t)integral.space[TRIAL]->count ? TEST : TRIAL;
  return distribute_patches((Direct){context, integral, long_role, vector_count, x, .y = y}, scene,
                            vector_count * rows * count_components(&integral));
}

Status integrate_plane_waves(const ParallelContext *context, Integral integral, Box scene,
                             Index count, const Vec3 *waves, int vector_count, const double *x,
                             double *y) {
  integral.space[TEST] = integral.space[TRIAL];
  size_t results = 2 * (size_t)count * (x ? vector_count : integral.space[TRIAL]->count);
  return distribute_patches((Direct){context, integral, TRIAL, vector_count, x, y, count, waves},
                            scene, results);
}
