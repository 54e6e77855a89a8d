#include "driver/verification.h"

#include "base/clock.h"
#include "physics/direct.h"

/* One row is sampled from each of this many ranges of the space. In every fourth range it is that
 * of the worst-shaped triangle, and in the others a random one. */
enum { SAMPLE_COUNT = 64, WORST_SHAPED_INTERVAL = 4 };

enum { MAX_ATTEMPTS = 3 };

/* How much tighter than the tolerance the rows are integrated. */
static const double QUADRATURE_SAFETY_FACTOR = 10;

void fill_test_vectors(const Discretization *bem, int vector_count, double *x) {
  const Space *space = get_space(bem, TRIAL);
  size_t component_count = bem->matrix.component_count;
  size_t length = get_vector_length(bem, TRIAL);
  double size = box_diameter(bem->mesh->box);
#pragma omp parallel for
  for (Index i = 0; i < space->count; i++) {
    double area = space_measure(space, i) / size; /* over a length, so that potentials are near 1 */
    for (size_t v = 0; v < (size_t)vector_count; v++)
      for (size_t c = 0; c < component_count; c++)
        x[v * length + i * component_count + c] =
            area * noise(hash_integer(v) + 2 * (uint64_t)space->origin[i] + c);
  }
}

static Index find_worst_shaped(const Space *space, Index first, Index end) {
  Index worst = first;
  double max_aspect = 0;
  for (Index i = first; i < end; i++) {
    const Index *support = NULL;
    for (Index e = space_support(space, i, &support); e-- > 0;) {
      Element triangle = space_element(space, support[e]);
      double aspect = element_radius2(&triangle) / element_area(&triangle);
      worst = aspect > max_aspect ? i : worst;
      max_aspect = MAX(aspect, max_aspect);
    }
  }
  return worst;
}

/* Returns the number of rows, which are all different. */
static Index sample_rows(const Space *space, Index rows[SAMPLE_COUNT]) {
  Index count = MIN(SAMPLE_COUNT, space->count);
#pragma omp parallel for schedule(dynamic)
  for (int s = 0; s < count; s += WORST_SHAPED_INTERVAL) {
    int end = MIN(s + WORST_SHAPED_INTERVAL, count);
    Index worst = find_worst_shaped(space, get_partition_start(space->count, s, count),
                                    get_partition_start(space->count, end, count));
    for (int part = s; part < end; part++) {
      Index first = get_partition_start(space->count, part, count);
      Index length = get_partition_start(space->count, part + 1, count) - first;
      rows[part] = worst >= first && worst < first + length
                       ? worst
                       : first + (Index)((noise(part) + 1) / 2 * length);
    }
  }
  return count;
}

/* Value `index` of a fixed combination of all vectors, in which any wrong or swapped one shows. */
static double combine_vectors(const double *vectors, int vector_count, size_t length,
                              size_t index) {
  double sum = 0;
  for (int v = 0; v < vector_count; v++)
    sum += (1 + noise(v) / 2) * vectors[v * length + index];
  return sum;
}

Status verify_product(const Discretization *bem, Product *product, const double *x, double *y,
                      minibem_run *run) {
  double start = wall_time();
  size_t component_count = bem->matrix.component_count;
  int vector_count = product->plan.vector_count;
  size_t x_length = get_vector_length(bem, TRIAL), y_length = get_vector_length(bem, TEST);
  apply_product(product, ALL_ROWS, x, y);
  allgather_vectors(product->op, bem->matrix.domain_count * vector_count, y);
  Index rows[SAMPLE_COUNT];
  Index origin[SAMPLE_COUNT];
  Index count = sample_rows(get_space(bem, TEST), rows);
  for (Index s = 0; s < count; s++)
    origin[s] = get_space(bem, TEST)->origin[rows[s]];
  SCOPED_POOL(pool);
  double *combined = pool_alloc(&pool, x_length, sizeof *combined);
  Status status = synchronize_pool(bem->context, &pool);
  for (size_t i = 0; combined && i < x_length; i++)
    combined[i] = combine_vectors(x, vector_count, x_length, i);
  double error2 = 0, norm2 = 0;
  for (int domain = 0; !status && domain < bem->matrix.domain_count; domain++) {
    Integral integral = bem->matrix.integral[domain];
    Space sample = *integral.space[TEST];
    integral.space[TEST] = &sample;
    integral.tolerance = fmax(product->op->local.list.tolerance / QUADRATURE_SAFETY_FACTOR, 1e-12);
    double exact[2 * SAMPLE_COUNT];
    status = synchronize_status(bem->context->comm, space_select(&sample, origin, count, &pool));
    if (!status)
      status = multiply_directly(bem->context, integral, bem->mesh->box, 1, combined, exact);
    for (size_t i = 0; !status && i < count * component_count; i++) {
      size_t index = rows[i / component_count] * component_count + i % component_count;
      double difference =
          combine_vectors(y + y_length * vector_count * domain, vector_count, y_length, index) -
          exact[i];
      error2 += difference * difference;
      norm2 += exact[i] * exact[i];
    }
  }
  run->matrix_error = error2 == 0 ? 0 : sqrt(error2 / norm2);
  run->seconds.verification = allreduce_max(bem->context, wall_time() - start);
  return status;
}

static Status measure_matrix_error(const Discretization *bem, const Operator *op,
                                   minibem_strategy strategy, int vector_count, minibem_run *run) {
  Product product;
  Status status = create_product(&product, op, strategy, vector_count);
  size_t bytes = vector_count * sizeof(double);
  double *x = pool_alloc(&product.pool, get_vector_length(bem, TRIAL), bytes);
  double *y =
      pool_alloc(&product.pool, bem->matrix.domain_count * get_vector_length(bem, TEST), bytes);
  if (!status && !(status = synchronize_pool(bem->context, &product.pool))) {
    fill_test_vectors(bem, vector_count, x);
    status = verify_product(bem, &product, x, y, run);
  }
  free_product(&product);
  return status;
}

Status assemble_verified(const Discretization *bem, minibem_settings settings, int vector_count,
                         double other_bytes, Operator *op, minibem_run *run) {
  double tolerance = settings.tolerance;
  run->mesh = bem->mesh;
  run->triangles = bem->mesh->triangle_count;
  for (int attempt = 1;; attempt++) {
    double start = wall_time();
    Status status =
        assemble_operator(op, bem->context, bem->matrix, &settings, other_bytes, "assembly");
    double earlier = run->assembly_count++ ? run->seconds.assembly : bem->tree_seconds;
    run->seconds.assembly = allreduce_max(bem->context, earlier + wall_time() - start);
    if (status || (status = measure_matrix_error(bem, op, settings.strategy, vector_count, run)))
      return status;
    double error = allreduce_max(bem->context, run->matrix_error);
    if (!(error > tolerance) || attempt == MAX_ATTEMPTS)
      return MINIBEM_OK;
    free_operator(op);
    settings.tolerance *= fmax(tolerance / error / 2, 0.01);
  }
}

Status check_matrix_error(const minibem_run *run, double tolerance) {
  if (run->matrix_error <= tolerance)
    return MINIBEM_OK;
  return set_error(MINIBEM_INVALID, "the matrix's measured error, %.2g, exceeds the tolerance %g",
                   run->matrix_error, tolerance);
}
