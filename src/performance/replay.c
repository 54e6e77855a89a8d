/* A discrete-event simulation in which every rank starts at time 0 and follows its plan as the
 * modes do. Links follow Hockney's model, and carry one message at a time in each direction. A
 * message also takes PLogP's overheads from a core at each end. Copies to and from a device are
 * free. */
#include "performance/replay.h"

#include "performance/event_queue.h"
#include "performance/link.h"

#include <stdlib.h>
#include <string.h>

enum { TASK_ENDS, MESSAGE_ENDS, HEAD_ARRIVES, TAIL_ARRIVES };

/* The two thread switches with which a communication thread takes a worker's core. */
static const double WAKE_UP_SECONDS = 15e-6;

/* The endpoints of one message, or of one collective, have the same key. */
typedef struct {
  int key[4]; /* sender, receiver, tag, step */
  int rank, message;
} Endpoint;

typedef struct {
  const Plan *plan;
  struct {
    int pending_tasks, pending_messages, next_message;
  } * stages;
  struct {
    size_t match_index; /* of its first endpoint */
    int event_count;    /* a receive ends when it has been posted and has arrived */
  } * messages;
  int next_task, running_count, worker_count;
  int computed_count, posted_count, received_count; /* of leading stages */
  double *core_free;              /* when each worker's core is, and then any spare core */
  double out_free[2], in_free[2]; /* its own ports, and on a node's first rank the node's */
} RankState;

typedef struct {
  const RankWork *work;
  const minibem_network *network;
  int rank_count;
  RankState *ranks;
  Endpoint *endpoints;
  size_t endpoint_count;
  double collective_free; /* when the links can carry the next collective */
  EventQueue queue;
  double now;
  Pool pool;
} Replay;

static int compare_keys(const void *a, const void *b) { return memcmp(a, b, sizeof(int[4])); }

static void prepare_rank(Replay *replay, int rank) {
  const Plan *plan = &replay->work[rank].plan;
  Pool *pool = &replay->pool;
  RankState *state = &replay->ranks[rank];
  *state = (RankState){plan, pool_alloc(pool, plan->stage_count, sizeof *state->stages),
                       pool_alloc(pool, plan->message_count, sizeof *state->messages),
                       .worker_count = count_concurrent_workers(plan)};
  state->core_free = pool_alloc(pool, state->worker_count + 1, sizeof(double));
  for (int s = 0; s < plan->stage_count && !pool->failed; s++) {
    state->stages[s].pending_tasks = plan->stages[s].end_task - plan->stages[s].first_task;
    state->stages[s].next_message = plan->stages[s].first_message;
  }
  for (int m = 0; m < plan->message_count; m++) {
    const Message *message = &plan->messages[m];
    Endpoint endpoint = {{-1, -1, message->tag, message->step}, rank, m};
    if (message->kind != MESSAGE_ALLREDUCE) {
      endpoint.key[message->kind == MESSAGE_RECEIVE] = rank;
      endpoint.key[message->kind == MESSAGE_SEND] = message->peer;
    }
    POOL_APPEND(pool, replay->endpoints, replay->endpoint_count, endpoint);
  }
}

static void match_endpoints(Replay *replay) {
  Endpoint *endpoints = replay->endpoints;
  if (!endpoints)
    return;
  qsort(endpoints, replay->endpoint_count, sizeof *endpoints, compare_keys);
  for (size_t e = 0, first = 0; e < replay->endpoint_count; e++) {
    first = compare_keys(endpoints + first, endpoints + e) ? e : first;
    replay->ranks[endpoints[e].rank].messages[endpoints[e].message].match_index = first;
  }
}

static void schedule_event(Replay *replay, double time, int kind, int rank, int index) {
  push_event(&replay->queue, (Event){time, kind, rank, index}, &replay->pool);
}

/* Takes a resource as soon as it is free, and returns when it is free again. */
static double occupy(const Replay *replay, double *free_time, double seconds) {
  return *free_time = fmax(*free_time, replay->now) + seconds;
}

static double occupy_core(const Replay *replay, const RankState *state, double seconds) {
  double *earliest = state->core_free;
  for (int core = 1; core < state->worker_count; core++)
    earliest = state->core_free[core] < *earliest ? state->core_free + core : earliest;
  return occupy(replay, earliest, seconds);
}

static double call_mpi(const Replay *replay, int rank, double seconds) {
  const RankState *state = &replay->ranks[rank];
  const Plan *plan = state->plan;
  if (seconds == 0)
    return replay->now;
  if (plan->core_count >= state->worker_count + 1)
    return occupy(replay, state->core_free + state->worker_count, seconds);
  seconds += plan->traits.dedicates_thread ? WAKE_UP_SECONDS : 0;
  return occupy_core(replay, state, seconds * get_core_slowdown(plan));
}

/* Passes a send or a receive through its port and a core, and returns when both are done. */
static double transfer_message(const Replay *replay, int rank, int index, double *head_arrival) {
  const minibem_network *network = replay->network;
  const Plan *plan = replay->ranks[rank].plan;
  const Message *message = &plan->messages[index];
  if (!network || message->peer == rank)
    return *head_arrival = replay->now;
  Cost cost = link_cost(network_link(network, rank, message->peer), MINIBEM_HOCKNEY,
                        (double)message->count * plan->value_bytes);
  bool crosses = network_crosses(network, rank, message->peer);
  bool sends = message->kind == MESSAGE_SEND;
  RankState *owner = &replay->ranks[crosses ? rank - rank % network->node_ranks : rank];
  double end = occupy(replay, (sends ? owner->out_free : owner->in_free) + crosses, cost.busy);
  *head_arrival = end - cost.busy + cost.latency;
  return fmax(end, call_mpi(replay, rank, sends ? cost.send : cost.receive));
}

static void start_collective(Replay *replay, const Endpoint *first) {
  const Plan *plan = replay->ranks[first->rank].plan;
  Cost cost = {0};
  if (replay->network)
    cost = network_sum_cost(replay->network, MINIBEM_HOCKNEY, plan->strategy.algorithm,
                            replay->rank_count,
                            (double)plan->messages[first->message].count * plan->value_bytes);
  double end = occupy(replay, &replay->collective_free, cost.busy) + cost.latency;
  for (const Endpoint *each = first; each < first + replay->rank_count; each++)
    schedule_event(replay, fmax(end, call_mpi(replay, each->rank, cost.send + cost.receive)),
                   MESSAGE_ENDS, each->rank, each->message);
}

static void post_message(Replay *replay, int rank, int index) {
  RankState *state = &replay->ranks[rank];
  const Endpoint *first = replay->endpoints + state->messages[index].match_index;
  MessageKind kind = state->plan->messages[index].kind;
  if (is_device_copy(&state->plan->messages[index])) {
    schedule_event(replay, replay->now, MESSAGE_ENDS, rank, index);
  } else if (kind == MESSAGE_ALLREDUCE) {
    if (++replay->ranks[first->rank].messages[first->message].event_count == replay->rank_count)
      start_collective(replay, first);
  } else if (kind == MESSAGE_RECEIVE) {
    schedule_event(replay, replay->now, TAIL_ARRIVES, rank, index);
  } else {
    double arrival = 0;
    schedule_event(replay, transfer_message(replay, rank, index, &arrival), MESSAGE_ENDS, rank,
                   index);
    const Endpoint *other = first->rank == rank && first->message == index ? first + 1 : first;
    if (other < replay->endpoints + replay->endpoint_count && !compare_keys(first, other))
      schedule_event(replay, arrival, HEAD_ARRIVES, other->rank, other->message);
  }
}

static void post_next_step(Replay *replay, int rank, int stage) {
  RankState *state = &replay->ranks[rank];
  int *next = &state->stages[stage].next_message;
  for (int end = find_step_end(state->plan, &state->plan->stages[stage], *next); *next < end;) {
    state->stages[stage].pending_messages++;
    post_message(replay, rank, (*next)++);
  }
}

static bool is_stage_ready(RankState *state, int stage) {
  while (state->computed_count < state->plan->stage_count &&
         state->stages[state->computed_count].pending_tasks == 0)
    state->computed_count++;
  while (state->received_count < state->posted_count &&
         state->stages[state->received_count].pending_messages == 0)
    state->received_count++;
  return state->computed_count >= state->plan->stages[stage].required_computed &&
         state->received_count >= state->plan->stages[stage].required_received;
}

/* Posts each stage and starts each task that is ready. In a mode that does not progress, a
 * network moves data only while no task runs. */
static void advance_rank(Replay *replay, int rank) {
  RankState *state = &replay->ranks[rank];
  const Plan *plan = state->plan;
  bool defers = replay->network && !plan->traits.progresses;
  for (int pass = 0; pass < 2; pass++) {
    for (int s = state->posted_count; s < plan->stage_count; s = ++state->posted_count) {
      if (has_messages(&plan->stages[s]) &&
          (state->stages[s].pending_tasks > 0 || !is_stage_ready(state, s) ||
           (defers && (pass == 0 || state->running_count > 0))))
        break;
      post_next_step(replay, rank, s);
    }
    for (int t = state->next_task;
         t < plan->task_count && state->running_count < state->worker_count &&
         is_stage_ready(state, plan->tasks[t].stage);
         t = ++state->next_task, state->running_count++)
      schedule_event(replay, occupy_core(replay, state, replay->work[rank].task_seconds[t]),
                     TASK_ENDS, rank, t);
  }
}

static void handle_event(Replay *replay, Event event) {
  RankState *state = &replay->ranks[event.rank];
  if (event.kind == TASK_ENDS) {
    state->running_count--;
    state->stages[state->plan->tasks[event.index].stage].pending_tasks--;
  } else if (event.kind == HEAD_ARRIVES) {
    schedule_event(replay, transfer_message(replay, event.rank, event.index, &(double){0}),
                   TAIL_ARRIVES, event.rank, event.index);
  } else if (event.kind == MESSAGE_ENDS || ++state->messages[event.index].event_count == 2) {
    int stage = state->plan->messages[event.index].stage;
    if (--state->stages[stage].pending_messages == 0)
      post_next_step(replay, event.rank, stage);
  }
  advance_rank(replay, event.rank);
}

static Status simulate(Replay *replay) {
  match_endpoints(replay);
  for (int rank = 0; rank < replay->rank_count; rank++)
    advance_rank(replay, rank);
  while (replay->queue.count > 0) {
    Event event = pop_event(&replay->queue);
    replay->now = fmax(replay->now, event.time);
    handle_event(replay, event);
  }
  for (int rank = 0; rank < replay->rank_count && !replay->pool.failed; rank++) {
    const RankState *state = &replay->ranks[rank];
    for (int s = 0; s < state->plan->stage_count; s++)
      if (s >= state->posted_count || state->stages[s].pending_tasks ||
          state->stages[s].pending_messages)
        return set_error(MINIBEM_INVALID, "replay deadlock: rank %d completed %d of %d stages",
                         rank, s, state->plan->stage_count);
  }
  return pool_status(&replay->pool);
}

Status replay_product(const RankWork *ranks, int rank_count, const minibem_network *network,
                      double *seconds) {
  Replay replay = {ranks, network, .rank_count = rank_count};
  replay.ranks = pool_alloc(&replay.pool, rank_count, sizeof(RankState));
  for (int rank = 0; rank < rank_count && !replay.pool.failed; rank++)
    prepare_rank(&replay, rank);
  Status status = replay.pool.failed ? pool_status(&replay.pool) : simulate(&replay);
  *seconds = replay.now;
  pool_free(&replay.pool);
  return status;
}
