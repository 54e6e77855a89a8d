#include "product/progress.h"

#include <math.h>

/* `poll_interval` doubles after each sleep, because a wake-up preempts a worker for about 20 us. A
 * message above MPI's eager limit moves only while both ends poll, and so lowers the maximum. */
static const double MAX_POLL_INTERVAL = 8e-3, MAX_RENDEZVOUS_POLL_INTERVAL = 1e-3;
enum { EAGER_BYTES = 60000 };

/* A graph topology tells MPI which ranks communicate, and how much. `scratch` holds 4 zeroed
 * integers for each rank. */
static void create_topology(ProgressEngine *engine, const ParallelContext *context, int *scratch) {
  size_t rank_count = context->rank_count;
  int *peers[2] = {scratch, scratch + rank_count};
  int *weights[2] = {scratch + 2 * rank_count, scratch + 3 * rank_count};
  for (int m = 0; m < engine->plan->message_count; m++) {
    const Message *message = &engine->plan->messages[m];
    weights[message->kind == MESSAGE_SEND][message->peer] += 1 + (int)(message->count / 64);
  }
  int count[2] = {0, 0};
  for (int sends = 0; sends < 2; sends++) {
    for (int peer = 0; peer < context->rank_count; peer++) {
      peers[sends][count[sends]] = peer;
      weights[sends][count[sends]] = weights[sends][peer];
      count[sends] += weights[sends][peer] > 0;
    }
  }
  MPI_Dist_graph_create_adjacent(context->comm, count[0], peers[0], weights[0], count[1], peers[1],
                                 weights[1], MPI_INFO_NULL, false, &engine->comm);
}

static MPI_Request create_request(const ProgressEngine *engine, const Message *message,
                                  int *lengths, MPI_Aint *displacements) {
  const Plan *plan = engine->plan;
  MPI_Datatype type = plan->value_bytes == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE;
  int count = (int)message->count;
  if (message->range_count > 0) {
    for (int r = 0; r < message->range_count; r++) {
      lengths[r] = (int)plan->ranges[message->first_range + r].count;
      displacements[r] = plan->ranges[message->first_range + r].offset * plan->value_bytes;
    }
    MPI_Type_create_hindexed(message->range_count, lengths, displacements, type, &type);
    MPI_Type_commit(&type);
    count = 1;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  void *address = get_address(engine, message->offset);
  if (message->kind == MESSAGE_SEND)
    MPI_Send_init(address, count, type, message->peer, message->tag, engine->comm, &request);
  else if (message->kind == MESSAGE_RECEIVE)
    MPI_Recv_init(address, count, type, message->peer, message->tag, engine->comm, &request);
  if (message->range_count > 0)
    MPI_Type_free(&type); /* the request keeps a reference */
  return request;
}

Status create_engine(ProgressEngine *engine, const ParallelContext *context, const Plan *plan,
                     Pool *pool) {
  engine->max_poll_interval = MAX_POLL_INTERVAL;
  engine->persistent = pool_alloc(pool, plan->message_count, sizeof(MPI_Request));
  engine->stages = pool_alloc(pool, plan->stage_count, sizeof *engine->stages);
  engine->requests = pool_alloc(pool, plan->message_count, sizeof(MPI_Request));
  engine->statuses = pool_alloc(pool, plan->message_count, sizeof(MPI_Status));
  engine->active_messages = pool_alloc(pool, plan->message_count, sizeof(int));
  engine->completed_slots = pool_alloc(pool, plan->message_count, sizeof(int));
  int *integers = pool_alloc(pool, MAX(plan->range_count, 4 * context->rank_count), sizeof(int));
  MPI_Aint *displacements = pool_alloc(pool, plan->range_count, sizeof *displacements);
  Status status = synchronize_pool(context, pool);
  if (status)
    return status;
  engine->plan = plan;
  sem_init(&engine->wake_up, 0, 0);
  if (plan->strategy.exchange == MINIBEM_NEIGHBOR)
    create_topology(engine, context, integers);
  else
    MPI_Comm_dup(context->comm, &engine->comm);
  for (int m = 0; m < plan->message_count; m++) {
    engine->persistent[m] = create_request(engine, &plan->messages[m], integers, displacements);
    if (plan->messages[m].count * plan->value_bytes > EAGER_BYTES)
      engine->max_poll_interval = MAX_RENDEZVOUS_POLL_INTERVAL;
  }
  pool_release(pool, integers);
  pool_release(pool, displacements);
  return MINIBEM_OK;
}

void free_engine(ProgressEngine *engine) {
  if (!engine->plan)
    return;
  for (int m = 0; m < engine->plan->message_count; m++)
    if (engine->persistent[m] != MPI_REQUEST_NULL)
      MPI_Request_free(&engine->persistent[m]);
  MPI_Comm_free(&engine->comm);
  sem_destroy(&engine->wake_up);
  engine->plan = NULL;
}

static Interval *get_interval(const ProgressEngine *engine, int message) {
  return &engine->trace->current->intervals[engine->plan->task_count + message];
}

/* Adds a message to those in flight, and starts it if it has a persistent request. */
static MPI_Request *post_message(ProgressEngine *engine, int message) {
  get_interval(engine, message)->start = get_trace_time(engine->trace);
  engine->stages[engine->plan->messages[message].stage].pending_count++;
  engine->active_messages[engine->active_count] = message;
  MPI_Request *request = &engine->requests[engine->active_count++];
  *request = engine->persistent[message];
  if (*request != MPI_REQUEST_NULL)
    MPI_Start(request);
  engine->last_poll = -INFINITY;
  return request;
}

static void update_stage_counts(ProgressEngine *engine) {
  const Plan *plan = engine->plan;
  int s = engine->next_stage, before = s + engine->received_count;
  while (s < plan->stage_count && (!has_messages(&plan->stages[s]) ||
                                   engine->stages[s].next_message > plan->stages[s].first_message))
    s++;
  engine->next_stage = s;
  s = engine->received_count;
  while (s < engine->next_stage && engine->stages[s].pending_count == 0)
    s++;
  engine->received_count = s;
  if (engine->next_stage + s > before)
    signal_event(&engine->progress);
}

static void end_mpi_call(ProgressEngine *engine) {
  record_mpi_call(engine->trace, engine->call_start);
  update_stage_counts(engine);
}

void reset_engine(ProgressEngine *engine) {
  const Plan *plan = engine->plan;
  engine->poll_interval = POLL_SECONDS;
  engine->next_stage = engine->received_count = 0;
  for (int s = 0; s < plan->stage_count; s++)
    engine->stages[s] = (struct StageProgress){plan->stages[s].first_message, 0};
  engine->call_start = get_trace_time(engine->trace);
  for (int m = 0; m < plan->message_count; m++)
    if (plan->messages[m].is_preposted)
      post_message(engine, m);
  if (engine->active_count > 0)
    record_mpi_call(engine->trace, engine->call_start);
  update_stage_counts(engine);
}

static void post_next_step(ProgressEngine *engine, const Stage *stage) {
  int *next = &engine->stages[stage - engine->plan->stages].next_message;
  for (int end = find_step_end(engine->plan, stage, *next); *next < end; ++*next)
    if (!engine->plan->messages[*next].is_preposted)
      post_message(engine, *next);
}

/* The last message of a step to complete adds what was received, and posts the next step. */
static void complete_message(ProgressEngine *engine, int message, double time) {
  const Plan *plan = engine->plan;
  int s = plan->messages[message].stage;
  get_interval(engine, message)->end = time;
  if (--engine->stages[s].pending_count > 0 || s >= engine->next_stage)
    return;
  const Message *last = &plan->messages[engine->stages[s].next_message - 1];
  if (last->accumulates)
    add_values(get_address(engine, last->sum_offset), get_address(engine, last->offset),
               last->count);
  if (engine->stages[s].next_message < plan->stages[s].end_message)
    engine->poll_interval = POLL_SECONDS;
  post_next_step(engine, &plan->stages[s]);
}

Allreduce begin_allreduce(ProgressEngine *engine, const Stage *stage) {
  engine->call_start = get_trace_time(engine->trace);
  const Message *message = &engine->plan->messages[stage->end_message - 1];
  engine->stages[message->stage].next_message = stage->end_message;
  return (Allreduce){get_address(engine, message->offset), get_address(engine, message->sum_offset),
                     (int)message->count, post_message(engine, stage->end_message - 1)};
}

void record_allreduce(ProgressEngine *engine, const Stage *stage) {
  if (engine->requests[engine->active_count - 1] == MPI_REQUEST_NULL) {
    engine->active_count--;
    complete_message(engine, stage->end_message - 1, get_trace_time(engine->trace));
  }
  end_mpi_call(engine);
}

/* A copy is the only message of its stage. */
static void copy_vectors(ProgressEngine *engine, int index) {
  const Message *copy = &engine->plan->messages[index];
  double start = get_trace_time(engine->trace);
  if (copy->kind == MESSAGE_UPLOAD)
    engine->device->upload_vectors(engine->workspace, copy->vectors,
                                   get_address(engine, copy->offset));
  else
    engine->device->download_results(engine->workspace, copy->rows, copy->vectors,
                                     get_address(engine, copy->offset));
  *get_interval(engine, index) = (Interval){start, get_trace_time(engine->trace), 0};
  engine->stages[copy->stage].next_message++;
  update_stage_counts(engine);
}

void start_messages(ProgressEngine *engine, const Stage *stage) {
  if (is_device_copy(&engine->plan->messages[stage->first_message])) {
    copy_vectors(engine, stage->first_message);
    return;
  }
  engine->call_start = get_trace_time(engine->trace);
  post_next_step(engine, stage);
  end_mpi_call(engine);
}

/* MPI_Testsome or MPI_Waitsome. */
typedef int CompletionCall(int, MPI_Request[], int *, int[], MPI_Status[]);

static bool complete_some(ProgressEngine *engine, CompletionCall *call) {
  if (engine->active_count == 0)
    return false;
  engine->call_start = get_trace_time(engine->trace);
  int count = 0, *completed = engine->completed_slots;
  call(engine->active_count, engine->requests, &count, completed, engine->statuses);
  double time = engine->last_poll = get_trace_time(engine->trace);
  for (int i = 0; i < count; i++) { /* from slots to messages */
    int slot = completed[i];
    completed[i] = engine->active_messages[slot];
    engine->active_messages[slot] = -1;
  }
  for (int slot = 0, kept = 0; count > 0 && slot < engine->active_count; slot++) {
    if (engine->active_messages[slot] >= 0) {
      engine->active_messages[kept] = engine->active_messages[slot];
      engine->requests[kept++] = engine->requests[slot];
    }
  }
  engine->active_count -= count;
  for (int i = 0; i < count; i++)
    complete_message(engine, completed[i], time);
  end_mpi_call(engine);
  return count > 0;
}

bool test_messages(ProgressEngine *engine) { return complete_some(engine, MPI_Testsome); }

void wait_for_messages(ProgressEngine *engine, const Stage *stage) {
  while (engine->received_count <= stage - engine->plan->stages)
    complete_some(engine, MPI_Waitsome);
}

bool is_poll_due(const ProgressEngine *engine) {
  return engine->active_count > 0 &&
         get_trace_time(engine->trace) > engine->last_poll + POLL_SECONDS;
}

void sleep_until_next_poll(ProgressEngine *engine) {
  double until = clock_seconds(CLOCK_REALTIME) + engine->poll_interval;
  if (engine->active_count > 0)
    sem_timedwait(&engine->wake_up,
                  &(struct timespec){(time_t)until, (long)(fmod(until, 1) * 1e9)});
  else
    sem_wait(&engine->wake_up);
  while (sem_trywait(&engine->wake_up) == 0)
    ; /* the next poll answers all notifications so far */
  engine->poll_interval = fmin(2 * engine->poll_interval, engine->max_poll_interval);
}
