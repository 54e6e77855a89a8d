/* The assignment of blocks and rows to ranks, and the local matrices that follow from it. */
#include "fixture.h"

enum { MAX_RANKS = 9, SEED_COUNT = 100 };

typedef void PartitionAssertion(const BlockList *list, const LocalMatrix *matrices, int rank_count);

static void assert_all_partitions(minibem_exchange exchange, PartitionAssertion *assert_partition) {
  for (minibem_matrix matrix = MINIBEM_DENSE; matrix <= MINIBEM_BLAS; matrix++) {
    Fixture fixture;
    create_fixture(&fixture, "sphere:50", matrix, 1);
    assert_ok(define_operator(&fixture.bem, MINIBEM_V, 0));
    BlockList list = create_block_list(&fixture);
    for (int rank_count = 1; rank_count <= MAX_RANKS; rank_count++) {
      Pool pool = {0};
      Partition partition;
      LocalMatrix matrices[MAX_RANKS];
      assert_ok(partition_blocks(&partition, &list, rank_count, exchange, &pool));
      for (int rank = 0; rank < rank_count; rank++)
        assert_ok(create_local_matrix(&matrices[rank], &list, &partition, rank, &pool));
      assert_partition(&list, matrices, rank_count);
      pool_free(&pool);
    }
    free_fixture(&fixture);
  }
}

static double count_entries(const BlockList *list) {
  double entry_count = 0;
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++)
    entry_count += (double)block_size(list, block, TEST) * block_size(list, block, TRIAL) *
                   (1 + block_mirrored(list, block));
  return entry_count;
}

static void assert_matrix_is_covered(const BlockList *list, const LocalMatrix *matrices,
                                     int rank_count) {
  double entry_count = 0, bytes = 0;
  for (int rank = 0; rank < rank_count; rank++) {
    entry_count += count_entries(&matrices[rank].list);
    bytes += get_local_bytes(&matrices[rank]);
    for (Index b = 0; b < matrices[rank].list.count; b++)
      assert_int_equal(matrices[rank].list.blocks[b].owner, rank);
  }
  assert_near(entry_count, pow(block_list_size(list, TEST), 2), 0);
  assert_near(bytes, list->bytes, 1e-6);
}

static void test_ranks_hold_every_entry_once(void **state) {
  (void)state;
  assert_all_partitions(MINIBEM_ALLREDUCE, assert_matrix_is_covered);
  assert_all_partitions(MINIBEM_NEIGHBOR, assert_matrix_is_covered);
}

/* An overlapped allreduce needs the balance in every chunk of rows, not only in total. */
static void assert_prefixes_are_balanced(const BlockList *list, const LocalMatrix *matrices,
                                         int rank_count) {
  (void)matrices;
  double bytes[MAX_RANKS] = {0}, prefix_bytes = 0;
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++) {
    bytes[block->owner] += block->bytes;
    prefix_bytes += block->bytes;
    assert_at_most(bytes[block->owner], (prefix_bytes + 0.05 * list->bytes) / rank_count);
  }
}

static void test_allreduce_balances_every_prefix(void **state) {
  (void)state;
  assert_all_partitions(MINIBEM_ALLREDUCE, assert_prefixes_are_balanced);
}

static void assert_rows_are_balanced(const BlockList *list, const LocalMatrix *matrices,
                                     int rank_count) {
  /* Rows are assigned in whole strips, of which 9 ranks get 4 or 5 each. */
  double max_imbalance = rank_count <= 4 ? 1.1 : 1.3;
  Index row = 0;
  for (int rank = 0; rank < rank_count; rank++) {
    const LocalMatrix *matrix = &matrices[rank];
    assert_int_equal(matrix->first_row, row);
    for (; row < matrix->first_row + matrix->row_count; row++)
      assert_int_equal(get_row_owner(&matrix->partition, row), rank);
    assert_at_most(get_local_bytes(matrix), max_imbalance * list->bytes / rank_count);
  }
  assert_int_equal(row, block_list_size(list, TEST));
}

static void test_neighbor_exchange_balances_contiguous_rows(void **state) {
  (void)state;
  assert_all_partitions(MINIBEM_NEIGHBOR, assert_rows_are_balanced);
}

static bool has_halo(const LocalMatrix *matrix, Halo expected) {
  for (const Halo *halo = matrix->halos; halo < matrix->halos + matrix->halo_count; halo++)
    if (halo->traffic == expected.traffic && halo->peer == expected.peer &&
        halo->first == expected.first && halo->count == expected.count)
      return true;
  return false;
}

static void assert_halos_are_paired(const BlockList *list, const LocalMatrix *matrices,
                                    int rank_count) {
  (void)list;
  const Traffic opposite[] = {
      [SEND_X] = RECEIVE_X, [RECEIVE_X] = SEND_X, [SEND_Y] = RECEIVE_Y, [RECEIVE_Y] = SEND_Y};
  for (int rank = 0; rank < rank_count; rank++) {
    assert_int_equal(matrices[rank].halo_count > 0, rank_count > 1);
    for (Index h = 0; h < matrices[rank].halo_count; h++) {
      Halo halo = matrices[rank].halos[h];
      assert_int_not_equal(halo.peer, rank);
      assert_true(has_halo(&matrices[halo.peer],
                           (Halo){opposite[halo.traffic], rank, halo.first, halo.count}));
    }
  }
}

static void test_each_halo_has_its_counterpart(void **state) {
  (void)state;
  assert_all_partitions(MINIBEM_NEIGHBOR, assert_halos_are_paired);
}

static void test_ranges_are_consecutive_and_of_equal_cost(void **state) {
  (void)state;
  enum { BLOCK_COUNT = 200, MAX_BYTES = 100 };
  for (uint64_t i = 0, seed = 0; i < SEED_COUNT; i++) {
    Block blocks[BLOCK_COUNT];
    for (int b = 0; b < BLOCK_COUNT; b++)
      blocks[b] = (Block){.bytes = (float)(1 + get_random_index(&seed, MAX_BYTES))};
    Index next = get_random_index(&seed, BLOCK_COUNT);
    double cost = get_random_index(&seed, 10 * MAX_BYTES);
    BlockRangeIterator range = iterate_blocks(blocks, next, BLOCK_COUNT, cost);
    while (get_next_range(&range)) {
      assert_int_equal(range.first, next);
      double bytes = 0;
      while (next < range.end)
        bytes += blocks[next++].bytes;
      if (range.end - range.first > 1)
        assert_at_most(bytes, cost + MAX_BYTES / 2.);
      if (range.end < BLOCK_COUNT)
        assert_at_most(cost - MAX_BYTES / 2., bytes);
    }
    assert_int_equal(next, BLOCK_COUNT);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_ranks_hold_every_entry_once),
      cmocka_unit_test(test_allreduce_balances_every_prefix),
      cmocka_unit_test(test_neighbor_exchange_balances_contiguous_rows),
      cmocka_unit_test(test_each_halo_has_its_counterpart),
      cmocka_unit_test(test_ranges_are_consecutive_and_of_equal_cost)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
