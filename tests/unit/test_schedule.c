/* The allreduce schedules, run in lockstep without MPI, and their costs under the models. */
#include "unit.h"

#include "base/types.h"
#include "performance/link.h"
#include "plan/schedule.h"

#include <math.h>
#include <string.h>

enum { MOST_RANKS = 9, LONGEST = 72 };

/* Each rank has 4 bits of its own, so a part that is missing or counted twice shows. */
static int64_t part(int rank, int64_t i) { return (1 + i % 7) << 4 * rank; }

/* Returns the most values that one rank sends. */
static int64_t run_schedule(minibem_algorithm algorithm, int ranks, int64_t count) {
  int64_t values[MOST_RANKS][LONGEST] = {0};
  int64_t before[MOST_RANKS][LONGEST];
  int64_t sent[MOST_RANKS] = {0};
  int64_t sum[LONGEST] = {0};
  for (int rank = 0; rank < ranks; rank++)
    for (int64_t i = 0; i < count; i++)
      sum[i] += values[rank][i] = part(rank, i);
  for (int s = 0; s < count_allreduce_steps(algorithm, ranks); s++) {
    memcpy(before, values, sizeof before);
    int64_t unreceived = 0;
    for (int rank = 0; rank < ranks; rank++) {
      Step step = get_allreduce_step(algorithm, ranks, rank, count, s);
      Transfer in = step.receive;
      sent[rank] += step.send.count;
      unreceived += step.send.count - in.count;
      if (!in.count)
        continue;
      assert_in_range(in.peer, 0, ranks - 1);
      Transfer out = get_allreduce_step(algorithm, ranks, in.peer, count, s).send;
      assert_int_equal(out.peer, rank);
      assert_int_equal(out.count, in.count);
      for (int64_t i = 0; i < in.count; i++)
        values[rank][in.first + i] =
            before[in.peer][out.first + i] + (step.add ? before[rank][in.first + i] : 0);
    }
    assert_int_equal(unreceived, 0);
  }
  int64_t most = 0;
  for (int rank = 0; rank < ranks; rank++) {
    assert_memory_equal(values[rank], sum, sizeof sum);
    most = MAX(most, sent[rank]);
  }
  return most;
}

static void every_rank_gets_the_sum(void **state) {
  (void)state;
  for (minibem_algorithm algorithm = MINIBEM_RING; algorithm <= MINIBEM_RABENSEIFNER; algorithm++)
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++)
      for (int64_t count = 0; count <= 20; count++)
        run_schedule(algorithm, ranks, count);
}

static void traffic_is_the_textbooks(void **state) {
  (void)state;
  assert_int_equal(run_schedule(MINIBEM_RING, 9, 72), 2 * 8 * 72 / 9);
  assert_int_equal(run_schedule(MINIBEM_RECURSIVE_DOUBLING, 8, 72), 3 * 72);
  assert_int_equal(run_schedule(MINIBEM_RABENSEIFNER, 8, 72), 2 * 7 * 72 / 8);
}

static const minibem_link LINK = {
    {2, 100}, {1, 0.25, 4, 0.01}, {3, .count = 2, {100, 300}, .gap = {1, 5}}};

#define assert_seconds(cost, expected) assert_at_most(fabs(cost_seconds(cost) - (expected)), 1e-9)

static void models_follow_their_formulas(void **state) {
  (void)state;
  assert_seconds(link_cost(&LINK, MINIBEM_HOCKNEY, 500), 2 + 5);
  assert_seconds(link_cost(&LINK, MINIBEM_LOGGP, 501), 1 + 0.5 + 5);
  assert_seconds(link_cost(&LINK, MINIBEM_LOGGP, 1), 4);
  assert_seconds(link_cost(&LINK, MINIBEM_PLOGP, 8), 3 + 1);
  assert_seconds(link_cost(&LINK, MINIBEM_PLOGP, 150), 3 + 2);
  assert_seconds(link_cost(&LINK, MINIBEM_PLOGP, 600), 3 + 10);
}

/* On 8 ranks, 6400 bytes take 64 s to send and 6.4 s to add. */
static void sums_cost_what_the_textbook_says(void **state) {
  (void)state;
  minibem_network network = {LINK, LINK, .node_ranks = 1, .sum_rate = 1000};
  const double expected[] = {[MINIBEM_RING] = 14 * 2 + 7. / 8 * (2 * 64 + 6.4),
                             [MINIBEM_RECURSIVE_DOUBLING] = 3 * (2 + 64 + 6.4),
                             [MINIBEM_RABENSEIFNER] = 6 * 2 + 7. / 8 * (2 * 64 + 6.4),
                             [MINIBEM_LIBRARY] = 6 * 2 + 7. / 8 * (2 * 64 + 6.4)};
  for (minibem_algorithm a = MINIBEM_LIBRARY; a <= MINIBEM_RABENSEIFNER; a++)
    assert_seconds(network_sum_cost(&network, MINIBEM_HOCKNEY, a, 8, 6400), expected[a]);
  network.node_ranks = 4; /* in the last step, four ranks share each link */
  assert_seconds(network_sum_cost(&network, MINIBEM_HOCKNEY, MINIBEM_RECURSIVE_DOUBLING, 8, 6400),
                 expected[MINIBEM_RECURSIVE_DOUBLING] + 3 * 64);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_rank_gets_the_sum),
                                     cmocka_unit_test(traffic_is_the_textbooks),
                                     cmocka_unit_test(models_follow_their_formulas),
                                     cmocka_unit_test(sums_cost_what_the_textbook_says)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
