/* A run's times and efficiencies, from traces whose times are replaced by known ones.
 * tests/product.sh also runs this on several ranks. */
#include "product/measure.h"

#include "fixture.h"

/* On the last rank. The quartiles are 5, 6 and 7, and the middle half has the mean 6. */
static const double PRODUCT_SECONDS[] = {7, 4, 30, 6, 5};

/* The first task of rank r takes r + 1 seconds, and every other task none. */
static void replace_times(Product *product, const ParallelContext *context) {
  for (int p = 0; p < product->trace.product_count; p++) {
    ProductTrace *trace = get_product_trace(&product->trace, p);
    product->trace.seconds[p] = PRODUCT_SECONDS[p] * (context->rank + 1) / context->rank_count;
    trace->call_count = 0;
    for (int t = 0; t < product->plan.task_count; t++)
      trace->intervals[t] = (Interval){t == 0 ? 1 : 2 + context->rank, 2 + context->rank, 0};
  }
}

static void assert_figures(const minibem_run *run, int rank_count) {
  assert_near(run->seconds.product_low, 5, 1e-12);
  assert_near(run->seconds.product, 6, 1e-12);
  assert_near(run->seconds.product_high, 7, 1e-12);
  assert_near(run->seconds.product_mean, 10.4, 1e-12);
  assert_near(run->seconds.product_max, 30, 1e-12);
  assert_int_equal(run->typical_product, 3);
  assert_near(run->seconds.exposed, rank_count > 1 ? 6 - rank_count : 0, 1e-12);
  double mean_seconds = (rank_count + 1) / 2.;
  assert_near(run->efficiency.parallel, mean_seconds / 6, 1e-12);
  assert_near(run->efficiency.load_balance, mean_seconds / rank_count, 1e-12);
  assert_near(run->efficiency.transfer, rank_count > 1 ? rank_count / 6. : 1, 1e-12);
  for (int rank = 0; rank < rank_count; rank++)
    assert_near(run->rank_compute_seconds[rank], rank + 1, 1e-12);
}

static void test_figures_follow_the_traces(void **state) {
  (void)state;
  Fixture fixture;
  create_fixture(&fixture, "sphere:4", MINIBEM_DENSE, 1);
  Discretization *bem = &fixture.bem;
  assert_ok(define_operator(bem, MINIBEM_V, 0));
  Operator op;
  Product product;
  assert_ok(assemble_operator(&op, bem->context, bem->matrix, &bem->settings, 0, ""));
  assert_ok(create_product(&product, &op, (minibem_strategy){.mode = MINIBEM_SERIALIZED}, 1));
  size_t length = get_vector_length(bem, TRIAL);
  double *x = create_random_array(&fixture.pool, 2 * length, 1);
  restart_trace(&product);
  for (size_t p = 0; p < LENGTH(PRODUCT_SECONDS); p++)
    apply_product(&product, ALL_ROWS, x, x + length);
  replace_times(&product, bem->context);
  minibem_run run = {.storage = &fixture.pool};
  assert_ok(measure_products(&product, (SolveTimes){0}, false, &run));
  if (fixture.context.rank == 0)
    assert_figures(&run, fixture.context.rank_count);
  free_product(&product);
  free_operator(&op);
  free_fixture(&fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_figures_follow_the_traces)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
