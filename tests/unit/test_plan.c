/* Properties of the plans of all ranks, for every mode, exchange and storage on 1 to 9 ranks. The
 * other options are seeded. Races would show only now and then in a real product, but here always.
 */
#include "performance/replay.h"
#include "product/modes.h"
#include "product/strategy.h"

#include "fixture.h"

enum { MAX_RANKS = 9, MAX_VECTORS = 3 };

typedef struct {
  int rank_count;
  LocalMatrix matrices[MAX_RANKS];
  RankWork ranks[MAX_RANKS];
  Pool pool;
} Job;

typedef void JobAssertion(Job *job, int rank);

static void plan_job(Job *job, BlockList *list, minibem_strategy strategy, uint64_t *seed) {
  int vector_count = 1 + get_random_index(seed, MAX_VECTORS);
  ProcessLayout layout = {job->rank_count, job->rank_count, 2 + get_random_index(seed, 3)};
  strategy.algorithm = MINIBEM_LIBRARY + get_random_index(seed, MINIBEM_RABENSEIFNER);
  strategy.packing = MINIBEM_DATATYPE + get_random_index(seed, 2);
  strategy.chunks = 1 << get_random_index(seed, 6);
  strategy.groups = 1 + get_random_index(seed, vector_count);
  strategy = choose_strategy(strategy, list, vector_count, layout);
  Partition partition;
  assert_ok(partition_blocks(&partition, list, job->rank_count, strategy.exchange, &job->pool));
  for (int rank = 0; rank < job->rank_count; rank++) {
    Plan *plan = &job->ranks[rank].plan;
    *plan = create_empty_plan(strategy, list, vector_count, layout, layout.thread_count);
    assert_ok(create_local_matrix(&job->matrices[rank], list, &partition, rank, &job->pool));
    assert_ok(build_plan(plan, &job->matrices[rank], &job->pool));
  }
}

static void assert_jobs_of_matrix(BlockList list, uint64_t *seed, JobAssertion *assert_job) {
  for (int mode = MINIBEM_SERIALIZED; mode < mode_count; mode++) {
    for (int exchange = MINIBEM_ALLREDUCE; exchange <= MINIBEM_NEIGHBOR; exchange++) {
      for (int rank_count = 1; mode != MINIBEM_REFERENCE && rank_count <= MAX_RANKS; rank_count++) {
        Job job = {.rank_count = rank_count};
        plan_job(&job, &list, (minibem_strategy){mode, .exchange = exchange}, seed);
        for (int rank = 0; rank < rank_count; rank++)
          assert_job(&job, rank);
        pool_free(&job.pool);
      }
    }
  }
}

/* A wavenumber stands for two domains. The last matrix has fewer blocks than there are ranks. */
static void assert_all_jobs(JobAssertion *assert_job) {
  const struct {
    const char *mesh;
    minibem_matrix matrix;
    double wavenumber;
  } cases[] = {{"sphere:15", MINIBEM_COMPRESSED, 0},
               {"sphere:9", MINIBEM_COMPRESSED, 1},
               {"cube:7", MINIBEM_DENSE, 0},
               {"cube:4", MINIBEM_BLAS, 1},
               {"cube:2", MINIBEM_DENSE, 0}};
  uint64_t seed = 0;
  for (size_t c = 0; c < LENGTH(cases); c++) {
    Fixture fixture;
    create_fixture(&fixture, cases[c].mesh, cases[c].matrix, 1);
    fixture.bem.settings.tolerance = 1e-2;
    if (cases[c].wavenumber > 0)
      define_transmission(&fixture, cases[c].wavenumber);
    else
      assert_ok(define_operator(&fixture.bem, MINIBEM_V, 0));
    assert_jobs_of_matrix(create_block_list(&fixture), &seed, assert_job);
    free_fixture(&fixture);
  }
}

typedef int VectorCounts[MAX_VECTORS];

/* For each block, slice or row below `end`, and each vector: the tasks of that kind that have it.
 */
static VectorCounts *count_tasks(Job *job, const Plan *plan, TaskKind kind, Index end) {
  VectorCounts *counts = allocate_array(&job->pool, end + 1, sizeof *counts);
  for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
    for (int64_t i = task->first; task->kind == kind && i < task->first + task->count; i++) {
      assert_true(i < end);
      for (int v = 0; v < task->vector_count; v++)
        counts[i][task->first_vector + v]++;
    }
  }
  return counts;
}

static void assert_each_once(Job *job, const Plan *plan, TaskKind kind, Index end) {
  VectorCounts *counts = count_tasks(job, plan, kind, end);
  for (Index i = 0; i < end; i++)
    for (int v = 0; v < plan->vector_count; v++)
      assert_int_equal(counts[i][v], 1);
}

static void assert_work_is_complete(Job *job, int rank) {
  const Plan *plan = &job->ranks[rank].plan;
  const LocalMatrix *matrix = &job->matrices[rank];
  assert_each_once(job, plan, TASK_MULTIPLY, matrix->halo_end);
  assert_each_once(job, plan, TASK_PROJECT, matrix->slice_count);
  assert_each_once(job, plan, TASK_EXPAND, matrix->slice_count);
  Index end = block_list_offset(&matrix->list, matrix->list.domain_count);
  VectorCounts *loads = count_tasks(job, plan, TASK_LOAD, end);
  VectorCounts *stores = count_tasks(job, plan, TASK_STORE, end);
  VectorCounts *finishes = count_tasks(job, plan, TASK_FINISH, end);
  for (int domain = 0; domain < matrix->list.domain_count; domain++) {
    for (Index i = matrix->first_row; i < matrix->first_row + matrix->row_count; i++) {
      Index row = block_list_offset(&matrix->list, domain) + i;
      for (int v = 0; v < plan->vector_count; v++)
        assert_true(loads[i][v] == 1 && stores[row][v] + finishes[row][v] == 1);
    }
  }
}

static void test_every_block_and_row_is_processed_once(void **state) {
  (void)state;
  assert_all_jobs(assert_work_is_complete);
}

/* Tasks start at a leaf's first row, so one entry for each leaf is enough. */
static void mark_rows(VectorCounts *stage_counts, const Task *task, int64_t first, int64_t count) {
  for (int64_t leaf = first / LEAF; leaf * LEAF < first + count; leaf++)
    for (int v = task->first_vector; v < task->first_vector + task->vector_count; v++)
      stage_counts[leaf][v] = MAX(stage_counts[leaf][v], task->stage + 1);
}

static void mark_written_rows(VectorCounts *stage_counts, const LocalMatrix *matrix,
                              const Task *task) {
  const BlockList *list = &matrix->list;
  if (task->kind == TASK_ACCUMULATE)
    mark_rows(stage_counts, task, task->first, task->count);
  for (int64_t i = task->first; task->kind == TASK_EXPAND && i < task->first + task->count; i++) {
    const FactorSlice *slice = &matrix->slices[i];
    if (is_slice_active(list, slice, true))
      mark_rows(stage_counts, task, block_list_offset(list, slice->block.domain) + slice->first,
                slice->count);
  }
  for (int64_t i = task->first; task->kind == TASK_MULTIPLY && i < task->first + task->count; i++) {
    const Block *block = &list->blocks[i];
    for (int role = TEST; role <= (block_mirrored(list, block) ? TRIAL : TEST); role++)
      mark_rows(stage_counts, task, block_list_offset(list, block->domain) + block->first[role],
                block_size(list, block, role));
  }
}

static void assert_reductions_follow_writers(Job *job, int rank) {
  const Plan *plan = &job->ranks[rank].plan;
  const LocalMatrix *matrix = &job->matrices[rank];
  Index leaf_count = block_list_offset(&matrix->list, matrix->list.domain_count) / LEAF;
  VectorCounts *stage_counts = allocate_array(&job->pool, leaf_count, sizeof *stage_counts);
  for (int t = 0; t < plan->task_count; t++)
    mark_written_rows(stage_counts, matrix, &plan->tasks[t]);
  for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
    if (task->kind != TASK_REDUCE && task->kind != TASK_FINISH)
      continue;
    for (int64_t leaf = task->first / LEAF; leaf * LEAF < task->first + task->count; leaf++) {
      for (int v = task->first_vector; v < task->first_vector + task->vector_count; v++) {
        assert_in_range(stage_counts[leaf][v], 0, plan->stages[task->stage].required_computed);
        stage_counts[leaf][v] = 0;
      }
    }
  }
  for (Index leaf = 0; leaf < leaf_count; leaf++) /* no written row is left unreduced */
    assert_memory_equal(stage_counts[leaf], (VectorCounts){0}, sizeof(VectorCounts));
}

static void test_rows_are_final_before_their_reduction(void **state) {
  (void)state;
  assert_all_jobs(assert_reductions_follow_writers);
}

/* The number of stages up to the last task of that kind. */
static int count_stages_through(const Plan *plan, TaskKind kind) {
  int stage_count = 0;
  for (int t = 0; t < plan->task_count; t++)
    stage_count = plan->tasks[t].kind == kind ? plan->tasks[t].stage + 1 : stage_count;
  return stage_count;
}

/* Whether the task reads, directly or not, what the message delivers. */
static bool reads_message(const LocalMatrix *matrix, const Task *task, const Message *message) {
  if (message->kind == MESSAGE_SEND)
    return false;
  if (task->kind == TASK_STORE) {
    int64_t offset = message->kind == MESSAGE_ALLREDUCE || message->accumulates
                         ? message->sum_offset
                         : message->offset;
    int64_t count = task->count * task->vector_count * matrix->list.component_count;
    return offset < task->offset + count && task->offset < offset + message->count;
  }
  bool reads_x = task->kind == TASK_UNPACK || task->kind == TASK_EXPAND ||
                 (task->kind == TASK_MULTIPLY && task->first + task->count > matrix->local_end);
  return task->kind == TASK_ACCUMULATE || (reads_x && message->tag == 0);
}

static void assert_inputs_are_ready(Job *job, int rank) {
  const Plan *plan = &job->ranks[rank].plan;
  const LocalMatrix *matrix = &job->matrices[rank];
  int loaded = count_stages_through(plan, TASK_LOAD);
  int projected = count_stages_through(plan, TASK_PROJECT);
  int unpacked = count_stages_through(plan, TASK_UNPACK);
  for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
    const Stage *stage = &plan->stages[task->stage];
    if (task->kind <= TASK_EXPAND || task->kind == TASK_PACK)
      assert_true(stage->required_computed >= loaded);
    if (task->kind == TASK_EXPAND ||
        (task->kind == TASK_MULTIPLY && task->first >= matrix->local_end))
      assert_true(stage->required_computed >= unpacked);
    for (int m = 0; m < plan->message_count; m++)
      if (reads_message(matrix, task, &plan->messages[m]))
        assert_true(stage->required_received > plan->messages[m].stage);
  }
  for (int m = 0; m < plan->message_count; m++)
    assert_true(plan->stages[plan->messages[m].stage].required_computed >= MAX(loaded, projected));
}

static void test_tasks_wait_for_their_inputs(void **state) {
  (void)state;
  assert_all_jobs(assert_inputs_are_ready);
}

/* MPI matches in order, so the next message from `*index` on is the only candidate. */
static const Message *find_next_message(const Plan *plan, MessageKind kind, int peer, int tag,
                                        int *index) {
  while (*index < plan->message_count) {
    const Message *message = &plan->messages[(*index)++];
    if (message->kind == kind &&
        (kind == MESSAGE_ALLREDUCE || (message->peer == peer && message->tag == tag)))
      return message;
  }
  return NULL;
}

static void assert_messages_match(Job *job, int rank) {
  const Plan *plan = &job->ranks[rank].plan;
  const MessageKind opposite[] = {[MESSAGE_SEND] = MESSAGE_RECEIVE,
                                  [MESSAGE_RECEIVE] = MESSAGE_SEND,
                                  [MESSAGE_ALLREDUCE] = MESSAGE_ALLREDUCE};
  for (const Message *own = plan->messages; own < plan->messages + plan->message_count; own++) {
    assert_true(own->offset + own->count <= plan->buffer_length || own->range_count > 0);
    int peer = own->kind == MESSAGE_ALLREDUCE ? (rank + 1) % job->rank_count : own->peer;
    assert_in_range(peer, 0, job->rank_count - 1);
    const Message *other = NULL;
    int own_index = 0, peer_index = 0;
    do
      other = find_next_message(&job->ranks[peer].plan, opposite[own->kind], rank, own->tag,
                                &peer_index);
    while (find_next_message(plan, own->kind, peer, own->tag, &own_index) != own);
    assert_true(other && other->count == own->count);
  }
}

static void test_sends_match_receives(void **state) {
  (void)state;
  assert_all_jobs(assert_messages_match);
}

static void assert_replay_ends(Job *job, int rank) {
  RankWork *work = &job->ranks[rank];
  double *seconds = create_random_array(&job->pool, work->plan.task_count + 1, rank);
  for (int t = 0; t < work->plan.task_count; t++)
    seconds[t] += 1;
  work->task_seconds = seconds;
  if (rank < job->rank_count - 1)
    return;
  minibem_network network = {
      {.hockney = {1, 1e4}, .plogp = {.count = 1, {8}}}, .node_ranks = 1, .sum_rate = INFINITY};
  assert_ok(replay_product(job->ranks, job->rank_count, NULL, &(double){0}));
  assert_ok(replay_product(job->ranks, job->rank_count, &network, &(double){0}));
}

static void test_no_plan_deadlocks(void **state) {
  (void)state;
  assert_all_jobs(assert_replay_ends);
}

/* Overlap needs a multiplication that follows a message and does not wait for it. */
static void assert_overlap_follows_mode(Job *job, int rank) {
  const Plan *plan = &job->ranks[rank].plan;
  bool overlaps = false;
  for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
    for (int s = plan->stages[task->stage].required_received; s < task->stage; s++)
      overlaps |= task->kind == TASK_MULTIPLY && has_messages(&plan->stages[s]);
  bool has_early_message = plan->strategy.exchange == MINIBEM_NEIGHBOR
                               ? job->matrices[rank].local_end > 0
                               : plan->strategy.chunks >= 4 && job->matrices[rank].halo_end >= 32;
  if (plan->strategy.mode == MINIBEM_SERIALIZED)
    assert_false(overlaps);
  else if (plan->message_count > 0 && has_early_message)
    assert_true(overlaps);
}

static void test_only_serialized_plans_lack_overlap(void **state) {
  (void)state;
  assert_all_jobs(assert_overlap_follows_mode);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_block_and_row_is_processed_once),
                                     cmocka_unit_test(test_rows_are_final_before_their_reduction),
                                     cmocka_unit_test(test_tasks_wait_for_their_inputs),
                                     cmocka_unit_test(test_sends_match_receives),
                                     cmocka_unit_test(test_no_plan_deadlocks),
                                     cmocka_unit_test(test_only_serialized_plans_lack_overlap)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
