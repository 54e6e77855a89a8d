/* Recompression of seeded factors, against the SVD. */
#include "storage/packed/recompress.h"

#include "low_rank.h"

enum { SEED_COUNT = 40 };
static const bool IS_SINGLE = sizeof(real) == sizeof(float);

/* As after ACA, the columns are not orthogonal, and their norms fall by `decay`. */
static Columns create_factor(int row_count, int rank, int component_count, double decay,
                             uint64_t *seed, Pool *pool) {
  size_t rows = padded(row_count);
  Columns factor = {allocate_array(pool, rows * rank, component_count * sizeof(real)), rows, rows};
  for (int f = 0; f < rank * component_count; f++) {
    int column = f / component_count;
    for (int i = 0; i < row_count; i++)
      factor.fields[f * rows + i] = (real)(pow(decay, column) * (0.5 + noise((*seed)++)));
  }
  return factor;
}

static void assert_recompression(const Columns factor[2], const int sizes[2], int rank,
                                 int component_count, double tolerance, Pool *pool) {
  real *scratch = allocate_array(pool, recompress_scratch(rank, component_count), sizeof(real));
  Recompression result = REAL(recompress)(factor, rank, component_count, tolerance, scratch);
  FullMatrix before[2], after[2];
  for (int role = TEST; role <= TRIAL; role++) {
    before[role] = convert_columns(factor[role], component_count, sizes[role], rank, pool);
    after[role] = multiply_transposed(
        before[role], convert_columns(result.mix[role], component_count, result.rank, rank, pool),
        pool);
  }
  FullMatrix exact = multiply_transposed(before[TEST], before[TRIAL], pool);
  assert_at_most(compute_matrix_error(multiply_transposed(after[TEST], after[TRIAL], pool), exact),
                 1.01 * tolerance);
  assert_in_range(result.rank, compute_optimal_rank(exact, 1.01 * tolerance, pool),
                  compute_optimal_rank(exact, tolerance, pool) + 1);
  assert_near(result.norm, compute_matrix_norm(exact), 1e-2);
  for (int c = 0; c < result.rank; c++) {
    assert_near(compute_norm(get_entry(after[TEST], 0, c), sizes[TEST]), 1, 1e-2);
    assert_near(compute_norm(get_entry(after[TRIAL], 0, c), sizes[TRIAL]), result.sigma[c], 1e-2);
  }
}

/* One factor in ten is taller than a strip. */
static void assert_random_factors(bool duplicates_column) {
  for (uint64_t i = 0, seed = 0; i < SEED_COUNT; i++) {
    Pool pool = {0};
    int component_count = 1 + (int)(i % 2), rank = 2 + get_random_index(&seed, 30);
    int sizes[2] = {40 + get_random_index(&seed, 40), 40 + get_random_index(&seed, 40)};
    sizes[i / 10 % 2] += i % 10 == i / 10 ? STRIP : 0;
    double tolerance = pow(10, -2 - get_random_index(&seed, IS_SINGLE ? 3 : 7));
    double decay = 0.5 + 0.2 * noise(seed++);
    Columns factor[2] = {create_factor(sizes[0], rank, component_count, 1, &seed, &pool),
                         create_factor(sizes[1], rank, component_count, decay, &seed, &pool)};
    if (duplicates_column)
      memcpy(columns_from(factor[0], component_count, rank - 1).fields, factor[0].fields,
             component_count * factor[0].stride * sizeof(real));
    if (duplicates_column) /* the margin of the Cholesky factor then limits the accuracy */
      tolerance = fmax(tolerance, IS_SINGLE ? 1e-2 : 1e-5);
    assert_recompression(factor, sizes, rank, component_count, tolerance, &pool);
    pool_free(&pool);
  }
}

static void test_rank_is_within_one_of_the_optimum(void **state) {
  (void)state;
  assert_random_factors(false);
}

static void test_dependent_columns(void **state) {
  (void)state;
  assert_random_factors(true);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_rank_is_within_one_of_the_optimum),
                                     cmocka_unit_test(test_dependent_columns)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
