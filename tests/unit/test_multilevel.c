/* The preconditioner P, on seeded vectors. The ranks of a neighbour exchange are simulated. */
#include "solver/multilevel.h"

#include "product/product.h"

#include "fixture.h"

#include <string.h>

enum { MAX_RANKS = 9, VECTOR_COUNT = 3 };

/* Returns P x, for whole vectors. With one rank there is no neighbour exchange. */
static double *apply_preconditioner(Fixture *fixture, int rank_count, int vector_count,
                                    const double *x) {
  Pool *pool = &fixture->pool;
  BlockList list = create_block_list(fixture);
  Partition partition;
  assert_ok(partition_blocks(&partition, &list, rank_count,
                             rank_count > 1 ? MINIBEM_NEIGHBOR : MINIBEM_ALLREDUCE, pool));
  size_t length = get_vector_length(&fixture->bem, TRIAL), width = list.component_count;
  LocalMatrix matrices[MAX_RANKS];
  Multilevel multilevels[MAX_RANKS];
  double *own[MAX_RANKS], *coarse = allocate_array(pool, 2 * length * vector_count, sizeof *coarse);
  for (int rank = 0; rank < rank_count; rank++) {
    assert_ok(create_local_matrix(&matrices[rank], &list, &partition, rank, pool));
    assert_ok(create_multilevel(&multilevels[rank], &matrices[rank], vector_count, pool));
    size_t first = width * matrices[rank].first_row, count = width * matrices[rank].row_count;
    own[rank] = allocate_array(pool, length * vector_count, sizeof *x);
    for (int v = 0; v < vector_count; v++)
      memcpy(own[rank] + v * count, x + v * length + first, count * sizeof *x);
    restrict_to_coarse(&multilevels[rank], own[rank]);
    add_values(coarse, multilevels[rank].coarse, (int64_t)count_coarse_values(multilevels));
  }
  double *y = allocate_array(pool, length * vector_count, sizeof *y);
  for (int rank = 0; rank < rank_count; rank++) {
    memcpy(multilevels[rank].coarse, coarse, count_coarse_values(multilevels) * sizeof *coarse);
    prolong_from_coarse(&multilevels[rank], own[rank]);
    size_t first = width * matrices[rank].first_row, count = width * matrices[rank].row_count;
    for (int v = 0; v < vector_count; v++)
      memcpy(y + v * length + first, own[rank] + v * count, count * sizeof *y);
  }
  return y;
}

static double compute_dot(const double *a, const double *b, size_t length) {
  double sum = 0;
  for (size_t i = 0; i < length; i++)
    sum += a[i] * b[i];
  return sum;
}

static void test_result_is_independent_of_ranks_and_other_vectors(void **state) {
  (void)state;
  for (int has_two_layers = 0; has_two_layers < 2; has_two_layers++) {
    Fixture fixture;
    create_fixture(&fixture, "cube:9", MINIBEM_COMPRESSED, 2);
    if (has_two_layers)
      define_transmission(&fixture, 3);
    else
      assert_ok(define_operator(&fixture.bem, MINIBEM_V, 0));
    size_t length = get_vector_length(&fixture.bem, TRIAL);
    const double *x = create_random_array(&fixture.pool, VECTOR_COUNT * length, 1);
    for (int rank_count = 1; rank_count <= MAX_RANKS; rank_count++) {
      const double *y = apply_preconditioner(&fixture, rank_count, VECTOR_COUNT, x);
      size_t offset = rank_count % VECTOR_COUNT * length;
      const double *expected = apply_preconditioner(&fixture, 1, 1, x + offset);
      assert_at_most(compute_relative_error(y + offset, expected, length), 1e-12);
    }
    free_fixture(&fixture);
  }
}

static void test_laplace_preconditioner_is_symmetric_and_positive(void **state) {
  (void)state;
  Fixture fixture;
  create_fixture(&fixture, "cube:9", MINIBEM_COMPRESSED, 1);
  assert_ok(define_operator(&fixture.bem, MINIBEM_V, 0));
  size_t length = get_vector_length(&fixture.bem, TRIAL);
  for (uint64_t seed = 0; seed < 5; seed++) {
    const double *x = create_random_array(&fixture.pool, 2 * length, seed);
    const double *y = apply_preconditioner(&fixture, 1, 2, x);
    double asymmetry = compute_dot(x, y + length, length) - compute_dot(x + length, y, length);
    assert_at_most(fabs(asymmetry), 1e-12 * compute_dot(x, y, length));
  }
  free_fixture(&fixture);
}

/* With z = P r, the Rayleigh quotient of P A is z . A z / z . r. The vectors r are constant on runs
 * of 1, 2, 4, ... functions. */
static void assert_rayleigh_quotients(minibem_operator_kind kind, double low, double high) {
  Fixture fixture;
  create_fixture(&fixture, "sphere:12", MINIBEM_DENSE, 1);
  Discretization *bem = &fixture.bem;
  bem->settings.tolerance = 1e-3;
  assert_ok(define_operator(bem, kind, 0));
  Operator op;
  Product product;
  assert_ok(assemble_operator(&op, bem->context, bem->matrix, &bem->settings, 0, ""));
  assert_ok(create_product(&product, &op, bem->settings.strategy, 1));
  size_t length = get_vector_length(bem, TRIAL);
  double *r = allocate_array(&fixture.pool, 2 * length, sizeof *r), *az = r + length;
  for (size_t run_length = 1; run_length < length / 8; run_length *= 2) {
    for (size_t i = 0; i < length; i++)
      r[i] = noise(i / run_length);
    const double *z = apply_preconditioner(&fixture, 1, 1, r);
    apply_product(&product, ALL_ROWS, z, az);
    double quotient = compute_dot(z, az, length) / compute_dot(z, r, length);
    assert_at_most(low, quotient);
    assert_at_most(quotient, high);
  }
  free_product(&product);
  free_operator(&op);
  free_fixture(&fixture);
}

static void test_operators_are_inverted_on_every_scale(void **state) {
  (void)state;
  assert_rayleigh_quotients(MINIBEM_V, 0.7, 1.4);
  assert_rayleigh_quotients(MINIBEM_D, 2 * 0.7, 2 * 1.4); /* P1 functions have the weight 2 */
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_result_is_independent_of_ranks_and_other_vectors),
      cmocka_unit_test(test_laplace_preconditioner_is_symmetric_and_positive),
      cmocka_unit_test(test_operators_are_inverted_on_every_scale)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
