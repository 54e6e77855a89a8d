/* The pending events of a simulation, as a binary heap with the earliest on top. */
#ifndef PERFORMANCE_EVENT_QUEUE_H
#define PERFORMANCE_EVENT_QUEUE_H

#include "base/pool.h"

typedef struct {
  double time;
  int kind, rank, index;
} Event;

typedef struct {
  Event *events;
  size_t count;
} EventQueue;

/* Does nothing once the pool has failed. */
static inline void push_event(EventQueue *queue, Event event, Pool *pool) {
  Event *events = pool_reserve(pool, queue->events, queue->count + 1, sizeof event);
  if (pool->failed)
    return;
  queue->events = events;
  size_t slot = queue->count++;
  for (; slot > 0 && events[(slot - 1) / 2].time > event.time; slot = (slot - 1) / 2)
    events[slot] = events[(slot - 1) / 2];
  events[slot] = event;
}

static inline Event pop_event(EventQueue *queue) {
  Event *events = queue->events;
  Event first = events[0];
  Event last = events[--queue->count];
  size_t slot = 0;
  for (size_t child = 1; child < queue->count; slot = child, child = 2 * slot + 1) {
    child += child + 1 < queue->count && events[child + 1].time < events[child].time;
    if (events[child].time >= last.time)
      break;
    events[slot] = events[child];
  }
  events[slot] = last;
  return first;
}

#endif
