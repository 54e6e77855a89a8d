/* The order and the number of the multiplications and MPI calls in each mode. One rank must not
 * communicate at all; tests/product.sh runs this program on more. */
#include "product/product.h"

#include "fixture.h"

#include <string.h>
#include <unistd.h>

enum { CHUNK_COUNT = 4, PRODUCT_COUNT = 3, TIMEOUT_SECONDS = 30 };

typedef struct {
  atomic_int allreduce, iallreduce, start, test, wait;
  atomic_int blocks, main_thread_blocks;
  int posts_before_last_block, tests_before_last_block;
} CallCounts;

static CallCounts counts;
static bool last_block_waits; /* until another thread has posted and tested a message */
static const Storage *real_storage;

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  counts.allreduce++;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request) {
  counts.iallreduce++;
  return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}

int MPI_Start(MPI_Request *request) {
  counts.start++;
  return PMPI_Start(request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
  counts.test++;
  return PMPI_Test(request, flag, status);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status statuses[]) {
  counts.test++;
  return PMPI_Testall(count, requests, flag, statuses);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status) {
  counts.test++;
  return PMPI_Testany(count, requests, index, flag, status);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done_count, int indices[],
                 MPI_Status statuses[]) {
  counts.test++;
  return PMPI_Testsome(count, requests, done_count, indices, statuses);
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done_count, int indices[],
                 MPI_Status statuses[]) {
  counts.wait++;
  return PMPI_Waitsome(count, requests, done_count, indices, statuses);
}

/* Waiting makes the order of two threads' calls independent of the scheduler. */
static void multiply_and_count(const BlockList *list, Index first, Index count,
                               const Operands *operands) {
  counts.main_thread_blocks += omp_get_thread_num() == 0 ? count : 0;
  if (atomic_fetch_add(&counts.blocks, count) + count == list->count) {
    double deadline = wall_time() + TIMEOUT_SECONDS;
    while (last_block_waits && counts.test == 0 && wall_time() < deadline)
      usleep(100);
    counts.posts_before_last_block = counts.iallreduce + counts.start;
    counts.tests_before_last_block = counts.test;
  }
  real_storage->multiply_blocks(list, first, count, operands);
}

typedef void CountAssertion(const Product *product, int rank_count);

static void run_products(minibem_mode mode, minibem_algorithm algorithm, int thread_count,
                         CountAssertion *assert_counts) {
  Fixture fixture;
  create_fixture(&fixture, "sphere:8", MINIBEM_DENSE, thread_count);
  Discretization *bem = &fixture.bem;
  bem->settings.tolerance = 1e-2;
  bem->settings.strategy =
      (minibem_strategy){mode, MINIBEM_ALLREDUCE, algorithm, .chunks = CHUNK_COUNT};
  assert_ok(define_operator(bem, MINIBEM_V, 0));
  Operator op;
  assert_ok(assemble_operator(&op, bem->context, bem->matrix, &bem->settings, 0, ""));
  real_storage = op.local.list.storage;
  Storage counting_storage = *real_storage;
  counting_storage.multiply_blocks = multiply_and_count;
  op.local.list.storage = &counting_storage;
  Product product;
  assert_ok(create_product(&product, &op, bem->settings.strategy, 1));
  double *x = create_random_array(&fixture.pool, get_vector_length(bem, TRIAL), 1);
  double *y = create_random_array(&fixture.pool, get_vector_length(bem, TEST), 2);
  last_block_waits = mode == MINIBEM_TASKS && fixture.context.rank_count > 1;
  for (int i = 0; i < PRODUCT_COUNT; i++) {
    memset(&counts, 0, sizeof counts);
    apply_product(&product, ALL_ROWS, x, y);
    assert_int_equal(counts.blocks, op.local.list.count);
    assert_counts(&product, fixture.context.rank_count);
  }
  free_product(&product);
  free_operator(&op);
  free_fixture(&fixture);
}

static void run_both_algorithms(minibem_mode mode, int thread_count,
                                CountAssertion *assert_counts) {
  run_products(mode, MINIBEM_LIBRARY, thread_count, assert_counts);
  run_products(mode, MINIBEM_RING, thread_count, assert_counts);
}

static bool calls_library_allreduce(const Product *product, int rank_count) {
  return rank_count > 1 && product->plan.strategy.algorithm == MINIBEM_LIBRARY;
}

static void assert_serialized_counts(const Product *product, int rank_count) {
  bool is_library = calls_library_allreduce(product, rank_count);
  assert_int_equal(counts.allreduce, is_library);
  assert_int_equal(counts.start, is_library ? 0 : 4 * (rank_count - 1));
  assert_int_equal(counts.iallreduce + counts.test, 0);
  assert_int_equal(counts.posts_before_last_block, 0);
}

/* A ring has 2 (ranks - 1) steps, each with a send and a receive. */
static void assert_overlapped_counts(const Product *product, int rank_count) {
  bool is_library = calls_library_allreduce(product, rank_count);
  assert_int_equal(counts.iallreduce, is_library ? CHUNK_COUNT : 0);
  assert_int_equal(counts.start, is_library ? 0 : CHUNK_COUNT * 4 * (rank_count - 1));
  assert_int_equal(counts.allreduce + counts.wait, 0);
  assert_int_equal(counts.posts_before_last_block > 0, rank_count > 1);
}

static void assert_polling_counts(const Product *product, int rank_count) {
  assert_overlapped_counts(product, rank_count);
  assert_int_equal(counts.tests_before_last_block > 0, rank_count > 1);
}

static void assert_task_counts(const Product *product, int rank_count) {
  assert_polling_counts(product, rank_count);
  if (rank_count > 1)
    assert_int_equal(counts.main_thread_blocks, 0);
}

static void assert_nonblocking_counts(const Product *product, int rank_count) {
  assert_overlapped_counts(product, rank_count);
  assert_int_equal(counts.tests_before_last_block, 0);
}

static void test_serialized_communicates_once_after_its_last_block(void **state) {
  (void)state;
  run_both_algorithms(MINIBEM_SERIALIZED, 2, assert_serialized_counts);
}

static void test_tasks_overlaps_on_a_communication_thread(void **state) {
  (void)state;
  run_both_algorithms(MINIBEM_TASKS, 2, assert_task_counts);
  run_both_algorithms(MINIBEM_TASKS, 3, assert_task_counts);
}

static void test_polling_posts_and_tests_before_its_last_block(void **state) {
  (void)state;
  run_both_algorithms(MINIBEM_POLLING, 1, assert_polling_counts);
}

static void test_nonblocking_only_posts_before_its_last_block(void **state) {
  (void)state;
  run_both_algorithms(MINIBEM_NONBLOCKING, 1, assert_nonblocking_counts);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_serialized_communicates_once_after_its_last_block),
      cmocka_unit_test(test_tasks_overlaps_on_a_communication_thread),
      cmocka_unit_test(test_polling_posts_and_tests_before_its_last_block),
      cmocka_unit_test(test_nonblocking_only_posts_before_its_last_block)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
