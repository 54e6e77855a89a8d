/* The fit must recover the parameters of a synthetic link. */
#include "calibration/fit.h"

#include "base/types.h"
#include "performance/link.h"
#include "unit.h"

#include <math.h>

enum { SEED_COUNT = 50, SIZE_COUNT = 20 };

typedef struct {
  double latency, bandwidth;
} Link;

/* From 1 to 100 us, and from 1 MB/s to 10 GB/s. */
static Link create_random_link(uint64_t seed) {
  return (Link){1e-5 * pow(10, noise(2 * seed)), 1e8 * pow(100, noise(2 * seed + 1))};
}

static Pings simulate_pings(Link link) {
  Pings pings = {SIZE_COUNT, .gap = link.latency / 4, .interrupts = 0.125};
  for (int i = 0; i < SIZE_COUNT; i++) {
    pings.bytes[i] = 8 << i;
    pings.round_trip[i] = 2 * link.latency + (pings.bytes[i] - 8) / link.bandwidth;
    pings.send[i] = (i + 1) * link.latency / 10;
    pings.receive[i] = (i + 3) * link.latency / 10;
  }
  return pings;
}

static void test_exact_measurements(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    Link link = create_random_link(seed);
    Pings pings = simulate_pings(link);
    minibem_link fit = fit_link(&pings);
    assert_near(fit.hockney.latency, link.latency, 1e-9);
    assert_near(fit.hockney.bandwidth, link.bandwidth, 1e-9);
    assert_near(fit.loggp.overhead, 0.2 * link.latency, 1e-9);
    assert_near(fit.loggp.gap, pings.gap, 1e-9);
    assert_true(fit.plogp.interrupts == pings.interrupts);
    assert_memory_equal(fit.plogp.send_overhead, pings.send, sizeof pings.send);
    assert_memory_equal(fit.plogp.receive_overhead, pings.receive, sizeof pings.receive);
    for (minibem_model model = 0; model < MINIBEM_MODELS; model++) {
      for (int i = 0; i < SIZE_COUNT; i++) {
        double seconds = cost_seconds(link_cost(&fit, model, pings.bytes[i]));
        double one_way = pings.round_trip[i] - link.latency;
        assert_at_most(fabs(seconds - one_way),
                       8.001 / link.bandwidth); /* the first size is free */
      }
    }
  }
}

static void test_one_outlier_leaves_the_bandwidth(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    Link link = create_random_link(seed);
    Pings pings = simulate_pings(link);
    pings.round_trip[seed % SIZE_COUNT] *= 30;
    assert_near(fit_link(&pings).hockney.bandwidth, link.bandwidth, 1e-9);
  }
}

static void test_random_measurements_give_valid_parameters(void **state) {
  (void)state;
  for (uint64_t seed = 0, key = 0; seed < SEED_COUNT; seed++) {
    Pings pings = simulate_pings(create_random_link(seed));
    pings.gap = 1.1 + noise(key++);
    for (int i = 0; i < SIZE_COUNT; i++) {
      pings.round_trip[i] = 1.1 + noise(key++);
      pings.send[i] = 1.1 + noise(key++);
    }
    minibem_link fit = fit_link(&pings);
    assert_true(fit.hockney.bandwidth > 0 && isfinite(fit.hockney.bandwidth));
    assert_true(fit.loggp.latency >= 0 && fit.plogp.latency >= 0);
    for (int i = 0; i < SIZE_COUNT; i++)
      assert_true(fit.plogp.gap[i] > 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_exact_measurements),
      cmocka_unit_test(test_one_outlier_leaves_the_bandwidth),
      cmocka_unit_test(test_random_measurements_give_valid_parameters)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
