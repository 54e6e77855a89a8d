/* The layout of the public structs on a 64-bit system. A new member must take its bytes from
 * `reserved`, which changes no number here. Any other change needs a new soname. */
#include "minibem_network.h"

#include "unit.h"

/* `member` is a late one, so that its offset also fixes those before it. */
#define assert_layout(type, size, member, offset)                                                  \
  do {                                                                                             \
    assert_int_equal(sizeof(type), size);                                                          \
    assert_int_equal(offsetof(type, member), offset);                                              \
  } while (0)

static void test_struct_layouts(void **state) {
  (void)state;
  assert_layout(minibem_layout, 408, blas, 150);
  assert_layout(minibem_strategy, 48, groups, 20);
  assert_layout(minibem_settings, 240, progress_context, 104);
  assert_layout(minibem_source, 32, vector, 8);
  assert_layout(minibem_problem, 360, directions, 96);
  assert_layout(minibem_efficiency, 96, between_threads, 48);
  assert_layout(minibem_event, 64, bytes, 40);
  assert_layout(minibem_run, 800, on_vertices, 528);
  assert_layout(minibem_benchmark, 104, strategies, 32);
  assert_layout(minibem_link, 1096, plogp, 48);
  assert_layout(minibem_network, 2352, packing, 2216);
  assert_layout(minibem_packing_times, 112, blocks, 16);
  assert_layout(minibem_collective, 48, predicted, 24);
  assert_layout(minibem_calibration, 4288, median_error, 4200);
  assert_layout(minibem_timing, 184, seconds, 112);
  assert_layout(minibem_questions, 88, strategies, 16);
  assert_layout(minibem_fault, 64, triangles, 40);
  assert_layout(minibem_named_group, 64, groups, 24);
  assert_layout(minibem_mesh_info, 344, named_groups, 208);
  assert_layout(minibem_mesh_options, 88, weld_tolerance, 16);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_struct_layouts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
