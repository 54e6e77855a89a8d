/* Seeded panels, read back by a scalar decoder of the format that panel.h describes. */
#include "storage/packed/panel.h"

#include "fixture.h"

enum { SEED_COUNT = 60, MAX_COLUMNS = 23 };

typedef struct {
  int component_count, column_count;
  size_t row_count;
  real *fields, errors[MAX_COLUMNS];
  double required_bits; /* of one row, for uniform values */
  Panel *panel;
} Sample;

/* The columns differ in scale by up to 1e12 and in accuracy, and some are zero. */
static Sample pack_random_columns(uint64_t *seed, Pool *pool) {
  Sample sample = {.component_count = 1 + get_random_index(seed, 2)};
  sample.column_count = 1 + get_random_index(seed, MAX_COLUMNS);
  sample.row_count = STRIP - PADDING * get_random_index(seed, 8);
  size_t length = sample.row_count * sample.component_count;
  sample.fields = allocate_array(pool, length * sample.column_count, sizeof(real));
  for (int c = 0; c < sample.column_count; c++) {
    double scale = get_random_index(seed, 10) ? pow(1e6, noise((*seed)++)) : 0;
    double bits = 1 + (noise((*seed)++) + 1) * (sizeof(real) == sizeof(float) ? 8 : 20);
    sample.errors[c] = (real)(scale * exp2(1 - bits) / sqrt(12));
    sample.required_bits += sample.component_count * (bits + 2);
    for (size_t i = 0; i < length; i++)
      sample.fields[c * length + i] =
          (real)(scale * (i < 2 ? 1 - 2. * (double)i : noise((*seed)++)));
  }
  sample.panel = allocate_array(
      pool, panels_bound((Index)sample.row_count, sample.column_count, sample.component_count), 1);
  REAL(pack_panel)
  (sample.panel, sample.fields, sample.row_count, sample.row_count, sample.column_count,
   sample.component_count, sample.errors);
  return sample;
}

static double decode_value(const Sample *sample, int field, size_t row) {
  const Panel *panel = sample->panel;
  const uint8_t *shifts = (const uint8_t *)(panel->scale + panel->columns);
  const word *plane = (const word *)((const char *)panel +
                                     panel_head_bytes(panel->columns, sample->component_count));
  for (int f = 1; f <= field; f++)
    plane += shifts[f] == 0 ? sample->row_count : 0;
  double value = (double)((word)(plane[row] << shifts[field]) >> (WORD_BITS - VALUE_BITS));
  value -= value >= exp2(VALUE_BITS - 1) ? exp2(VALUE_BITS) : 0;
  return value * panel->scale[field / sample->component_count];
}

/* The root mean square of a few hundred roundings is within 10% of its expectation. */
static void test_rounding_error_is_as_requested(void **state) {
  (void)state;
  for (uint64_t i = 0, seed = 0; i < SEED_COUNT; i++) {
    Pool pool = {0};
    Sample sample = pack_random_columns(&seed, &pool);
    for (int f = 0; f < sample.column_count * sample.component_count; f++) {
      double error2 = 0;
      for (size_t row = 0; row < sample.row_count; row++)
        error2 += pow(decode_value(&sample, f, row) - sample.fields[f * sample.row_count + row], 2);
      assert_at_most(sqrt(error2 / (double)sample.row_count),
                     1.1 * sample.errors[f / sample.component_count] + 1e-20);
    }
    pool_free(&pool);
  }
}

/* Fields do not cross words, which leaves some bits unused. */
static void test_size_follows_the_accuracy(void **state) {
  (void)state;
  double stored_bits = 0, required_bits = 0;
  for (uint64_t i = 0, seed = 0; i < SEED_COUNT; i++) {
    Pool pool = {0};
    Sample sample = pack_random_columns(&seed, &pool);
    size_t head_bytes = panel_head_bytes(sample.panel->columns, sample.component_count);
    assert_int_equal(sample.panel->bytes % CACHE_LINE, 0);
    assert_in_range(sample.panel->bytes, head_bytes,
                    panels_bound(STRIP, sample.column_count, sample.component_count));
    stored_bits += 8 * (double)(sample.panel->bytes - head_bytes) / (double)sample.row_count;
    required_bits += sample.required_bits;
    pool_free(&pool);
  }
  assert_at_most(stored_bits, 1.25 * required_bits);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_rounding_error_is_as_requested),
                                     cmocka_unit_test(test_size_follows_the_accuracy)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
