/* ACA on a seeded sample of the low-rank blocks of a mesh, against all of their entries. */
#include "storage/packed/aca.h"

#include "low_rank.h"

enum { SAMPLE_COUNT = 12 };
static const double TOLERANCE = sizeof(real) == sizeof(float) ? 1e-4 : 1e-7;

/* The stopping criterion only estimates the error. Assembly allows for this factor. */
static const double MAX_ERROR_FACTOR = 5;

static FullMatrix compute_block(Assembler *assembler, const Integral *integral) {
  Patch *patch = assembler->patch;
  Pool *pool = &assembler->scratch;
  int component_count = count_components(integral);
  size_t rows = padded(patch[TEST].count);
  Columns entries = {
      allocate_array(pool, rows * patch[TRIAL].count, component_count * sizeof(real)), rows, rows};
  assert_true(
      REAL(integral_block)(integral, &patch[TRIAL], &patch[TEST], entries.fields, rows, pool));
  return convert_columns(entries, component_count, patch[TEST].count, patch[TRIAL].count, pool);
}

static void assert_approximation(const BlockList *list, const Block *block) {
  const Integral *integral = list->integral;
  Assembler assembler = {.list = list};
  Pool *pool = &assembler.scratch;
  for (int role = TEST; role <= TRIAL; role++)
    assert_true(REAL(patch_set)(&assembler.patch[role], integral, role, block->first[role],
                                block_size(list, block, role), pool));
  Columns factor[2];
  int rank = REAL(compute_aca)(&assembler, integral, TOLERANCE, 1e-12, factor);
  FullMatrix full[2];
  for (int role = TEST; role <= TRIAL; role++) {
    Patch *patch = &assembler.patch[role];
    Columns f = factor[role];
    if (patch->function)
      assert_true(REAL(patch_collect)(patch, (size_t)rank * list->component_count, f.fields,
                                      f.stride, f.fields, f.stride, pool));
    full[role] = convert_columns(f, list->component_count, patch->count, rank, pool);
  }
  FullMatrix exact = compute_block(&assembler, integral);
  if (compute_matrix_norm(exact) == 0) { /* a double layer within a plane */
    assert_int_equal(rank, 0);
  } else {
    assert_at_most(compute_matrix_error(multiply_transposed(full[TEST], full[TRIAL], pool), exact),
                   MAX_ERROR_FACTOR * TOLERANCE);
    if (!assembler.patch[TRIAL].function) /* with P1 functions, ACA sees a larger matrix of slots */
      assert_at_most(rank, 2 * compute_optimal_rank(exact, TOLERANCE, pool) + 4);
  }
  pool_free(pool);
}

static void assert_sampled_blocks(const char *mesh, minibem_operator_kind kind, double wavenumber) {
  Fixture fixture;
  create_fixture(&fixture, mesh, MINIBEM_COMPRESSED, 1);
  fixture.bem.settings.tolerance = 1e-3; /* at which even this mesh has low-rank blocks */
  assert_ok(define_operator(&fixture.bem, kind, wavenumber));
  BlockList list = create_block_list(&fixture);
  list.integral->tolerance = TOLERANCE / 10;
  assert_ok(REAL(integral_prepare)(list.integral, get_scene_box(&list), true, &fixture.pool));
  int sample_count = 0;
  for (uint64_t seed = 0; sample_count < SAMPLE_COUNT && seed < (uint64_t)list.count;) {
    const Block *block = &list.blocks[get_random_index(&seed, list.count)];
    if (block->low_rank)
      assert_approximation(&list, block);
    sample_count += block->low_rank;
  }
  assert_int_equal(sample_count, SAMPLE_COUNT);
  free_fixture(&fixture);
}

static void test_single_layer(void **state) {
  (void)state;
  assert_sampled_blocks("sphere:15", MINIBEM_V, 0);
  assert_sampled_blocks("sphere:15", MINIBEM_V, 8);
}

/* Parts of these blocks vanish, which can hide the other parts from the pivots. */
static void test_double_layer_on_a_cube(void **state) {
  (void)state;
  assert_sampled_blocks("cube:13", MINIBEM_K, 0);
  assert_sampled_blocks("cube:13", MINIBEM_K, 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_single_layer),
                                     cmocka_unit_test(test_double_layer_on_a_cube)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
