/* POP's metrics and the replay, on plans whose answers can be worked out by hand. */
#include "performance/metrics.h"
#include "plan/planner.h"

#include "unit.h"

#define assert_exact(value, expected) assert_at_most(fabs((value) - (expected)), 1e-12)

enum { MAX_RANKS = 3, MAX_TASKS = 8 };

typedef struct {
  Pool pool;
  MetricsAccumulator metrics;
  RankWork *ranks;
  ProductTrace *traces[MAX_RANKS];
  double task_seconds[MAX_RANKS][MAX_TASKS];
} Fixture;

static int create_fixture(void **state) {
  static Fixture fixture;
  fixture = (Fixture){0};
  create_accumulator(&fixture.metrics, MAX_RANKS, &fixture.pool);
  fixture.ranks = fixture.metrics.ranks;
  for (int rank = 0; rank < MAX_RANKS; rank++) {
    Plan plan = {{.algorithm = MINIBEM_RING},
                 {.overlaps = true, .progresses = true},
                 .thread_count = 2,
                 .worker_count = 1,
                 .core_count = 1,
                 .value_bytes = 1};
    fixture.ranks[rank] = (RankWork){plan, fixture.task_seconds[rank]};
    fixture.traces[rank] =
        pool_alloc(&fixture.pool, 1, sizeof(ProductTrace) + sizeof(Interval[2][MAX_TASKS]));
  }
  *state = &fixture;
  return 0;
}

static int free_fixture(void **state) {
  pool_free(&((Fixture *)*state)->pool);
  return 0;
}

static Planner get_planner(Fixture *fixture, int rank) {
  return (Planner){&fixture->ranks[rank].plan, .pool = &fixture->pool};
}

/* Each task and each message is a stage, which requires the first `required` stages. */
static int add_timed_task(Fixture *fixture, int rank, int required, double start, double seconds) {
  Planner planner = get_planner(fixture, rank);
  int task = planner.plan->task_count;
  fixture->task_seconds[rank][task] = seconds;
  fixture->traces[rank]->intervals[task] = (Interval){start + 1, start + 1 + seconds, 0};
  add_task(&planner, (Task){.kind = TASK_MULTIPLY});
  return add_stage(&planner, required, required);
}

static int add_transfer(Fixture *fixture, int rank, int required, MessageKind kind, int peer,
                        int bytes) {
  Planner planner = get_planner(fixture, rank);
  add_message(&planner, (Message){kind, .count = bytes, .peer = peer});
  return add_stage(&planner, required, required);
}

/* `expected` is parallel, load balance, serialization, transfer, and between threads. */
static void assert_metrics(Fixture *fixture, int rank_count, double runtime,
                           const double expected[5]) {
  MetricsAccumulator *metrics = &fixture->metrics;
  metrics->rank_count = rank_count;
  for (int rank = 0; rank < rank_count; rank++)
    assert_int_equal(add_rank_trace(metrics, rank, fixture->traces[rank], 3, &fixture->pool), 0);
  assert_int_equal(add_ideal_time(metrics, 3, &(double){0}), MINIBEM_OK);
  minibem_efficiency actual = compute_efficiency(metrics, 3 * runtime);
  assert_exact(actual.parallel, expected[0]);
  assert_exact(actual.load_balance, expected[1]);
  assert_exact(actual.serialization, expected[2]);
  assert_exact(actual.transfer, expected[3]);
  assert_exact(actual.between_threads, expected[4]);
  assert_exact(actual.communication, expected[2] * expected[3]);
  assert_exact(actual.between_ranks, expected[0] / expected[4]);
}

static void test_imbalance(void **state) {
  for (int rank = 0; rank < 3; rank++)
    add_transfer(*state, rank, add_timed_task(*state, rank, 0, 0, 2 << rank), MESSAGE_ALLREDUCE, 0,
                 8);
  assert_metrics(*state, 3, 8, (double[]){14. / 24, 14. / 24, 1, 1, 1});
}

static void test_network_delay(void **state) {
  for (int rank = 0; rank < 2; rank++)
    add_transfer(*state, rank, add_timed_task(*state, rank, 0, 0, 4), MESSAGE_ALLREDUCE, 0, 8);
  assert_metrics(*state, 2, 5, (double[]){0.8, 1, 1, 0.8, 1});
}

/* Rank 1 can start only when rank 0 has finished. */
static void add_pipeline(Fixture *fixture, double first, double delay, double second) {
  add_transfer(fixture, 0, add_timed_task(fixture, 0, 0, 0, first), MESSAGE_SEND, 1, 100);
  add_timed_task(fixture, 1, add_transfer(fixture, 1, 0, MESSAGE_RECEIVE, 0, 100), first + delay,
                 second);
}

static void test_serialization(void **state) {
  add_pipeline(*state, 3, 0, 3);
  assert_metrics(*state, 2, 6, (double[]){0.5, 1, 0.5, 1, 1});
}

static void test_all_three_losses(void **state) {
  add_pipeline(*state, 2, 2, 6);
  assert_metrics(*state, 2, 10, (double[]){0.4, 4. / 6, 6. / 8, 0.8, 1});
}

/* Of two cores on each rank, one only communicates. */
static void test_dedicated_core_is_a_cost(void **state) {
  Fixture *fixture = *state;
  for (int rank = 0; rank < 2; rank++) {
    fixture->ranks[rank].plan.core_count = 2;
    add_timed_task(fixture, rank, 0, 0, 1);
    add_timed_task(fixture, rank, 0, 1, 3);
  }
  assert_metrics(fixture, 2, 4, (double[]){0.5, 1, 0.5, 1, 0.5});
}

/* Two threads are inside tasks for 4 s on one core, of which an MPI call takes 1 s. */
static void test_shared_core_counts_once(void **state) {
  Fixture *fixture = *state;
  for (int rank = 0; rank < 2; rank++) {
    ProductTrace *trace = fixture->traces[rank];
    fixture->ranks[rank].plan.worker_count = 2;
    add_timed_task(fixture, rank, 0, 0, 4);
    add_timed_task(fixture, rank, 0, 0, 2);
    trace->intervals[1].thread = 1;
    trace->calls[trace->call_count++] = (Interval){3, 4, 0};
  }
  assert_metrics(fixture, 2, 4, (double[]){0.75, 1, 1, 0.75, 0.75});
}

static double get_replay_seconds(const Fixture *fixture, int rank_count,
                                 const minibem_network *network) {
  double seconds = NAN;
  assert_int_equal(replay_product(fixture->ranks, rank_count, network, &seconds), MINIBEM_OK);
  return seconds;
}

static void test_workers_take_tasks_in_order(void **state) {
  Fixture *fixture = *state;
  for (int i = 0; i < 3; i++)
    add_timed_task(fixture, 0, 0, 0, i < 2 ? 1 : 4);
  Plan *plan = &fixture->ranks->plan;
  plan->core_count = plan->worker_count = 2;
  assert_exact(get_replay_seconds(fixture, 1, NULL), 5);
  plan->core_count = 1;
  assert_exact(get_replay_seconds(fixture, 1, NULL), 6);
  plan->core_count = 0.5;
  assert_exact(get_core_slowdown(plan), 2);
}

/* A second of latency, and 50 bytes a second. */
static minibem_network create_network(double overhead) {
  minibem_link link = {.hockney = {1, 50},
                       .plogp = {.count = 1, {100}, .send_overhead = {overhead}, {overhead}}};
  return (minibem_network){link, .node_ranks = 1, .sum_rate = INFINITY};
}

static void test_message_follows_hockney(void **state) {
  add_pipeline(*state, 2, 0, 6);
  minibem_network network = create_network(0);
  assert_exact(get_replay_seconds(*state, 2, &network), 2 + (1 + 2) + 6);
  network.node_ranks = 2;
  network.within = network.link;
  network.within.hockney.bandwidth = 200;
  assert_exact(get_replay_seconds(*state, 2, &network), 2 + (1 + 0.5) + 6);
}

static void test_messages_queue_at_a_port(void **state) {
  for (int rank = 1; rank < 3; rank++) {
    add_transfer(*state, rank, 0, MESSAGE_SEND, 0, 100);
    add_transfer(*state, 0, 0, MESSAGE_RECEIVE, rank, 100);
  }
  minibem_network network = create_network(0);
  assert_exact(get_replay_seconds(*state, 3, &network), 1 + 2 + 2);
}

static void test_only_progress_hides_a_message(void **state) {
  Fixture *fixture = *state;
  for (int rank = 0; rank < 2; rank++) {
    add_transfer(fixture, rank, 0, MESSAGE_SEND, !rank, 100);
    add_transfer(fixture, rank, 0, MESSAGE_RECEIVE, !rank, 100);
    add_timed_task(fixture, rank, 0, 0, 4);
  }
  minibem_network network = create_network(0);
  assert_exact(get_replay_seconds(fixture, 2, &network), 4);
  minibem_network costly = create_network(0.25);
  assert_exact(get_replay_seconds(fixture, 2, &costly), 4.5);
  minibem_network noisy = create_network(0);
  noisy.link.plogp.interrupts = 0.25;
  noisy.link.plogp.gap[0] = 1; /* as measured; the link is now half as fast */
  assert_exact(get_replay_seconds(fixture, 2, &noisy), 4.25);
  noisy.link.hockney.bandwidth = 200;
  assert_exact(get_replay_seconds(fixture, 2, &noisy), 4.125);
  fixture->ranks[0].plan.core_count = fixture->ranks[1].plan.core_count = 2;
  assert_exact(get_replay_seconds(fixture, 2, &costly), 4);
  fixture->ranks[0].plan.traits.progresses = false;
  assert_exact(get_replay_seconds(fixture, 2, &network), 4 + 3);
}

/* A ring of 3 takes 4 steps, each with a third of the vector. */
static void test_collective_waits_for_the_last_rank(void **state) {
  for (int rank = 0; rank < 3; rank++)
    add_transfer(*state, rank, add_timed_task(*state, rank, 0, 0, rank), MESSAGE_ALLREDUCE, 0, 600);
  minibem_network network = create_network(0);
  assert_exact(get_replay_seconds(*state, 3, &network), 2 + 4 * (1 + 200 / 50.));
}

static void test_deadlock_is_reported(void **state) {
  for (int rank = 0; rank < 2; rank++)
    add_transfer(*state, rank, add_transfer(*state, rank, 0, MESSAGE_RECEIVE, !rank, 8),
                 MESSAGE_SEND, !rank, 8);
  assert_int_equal(replay_product(((Fixture *)*state)->ranks, 2, NULL, &(double){0}),
                   MINIBEM_INVALID);
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, create_fixture, free_fixture)

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(test_imbalance),
                                     FIXTURE_TEST(test_network_delay),
                                     FIXTURE_TEST(test_serialization),
                                     FIXTURE_TEST(test_all_three_losses),
                                     FIXTURE_TEST(test_dedicated_core_is_a_cost),
                                     FIXTURE_TEST(test_shared_core_counts_once),
                                     FIXTURE_TEST(test_workers_take_tasks_in_order),
                                     FIXTURE_TEST(test_message_follows_hockney),
                                     FIXTURE_TEST(test_messages_queue_at_a_port),
                                     FIXTURE_TEST(test_only_progress_hides_a_message),
                                     FIXTURE_TEST(test_collective_waits_for_the_last_rank),
                                     FIXTURE_TEST(test_deadlock_is_reported)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
