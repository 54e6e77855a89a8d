#include "output/timeline.h"

#include "base/pool.h"
#include "base/types.h"
#include "output/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 16, PIXELS = 2000 /* a gap narrower than one of these is closed */ };

typedef struct {
  minibem_event *events; /* by rank, then by start */
  size_t count;
  double origin, length;
  double ticks; /* in a second: the power of ten that leaves a time five or six digits */
} Timeline;

static int by_rank_and_start(const void *first, const void *second) {
  const minibem_event *a = first, *b = second;
  return a->rank != b->rank ? a->rank - b->rank : (a->start > b->start) - (a->start < b->start);
}

static Timeline typical_product(const minibem_run *run, Pool *pool) {
  Timeline line = {.origin = INFINITY};
  double end = -INFINITY;
  for (int64_t i = 0; i < run->event_count; i++) {
    const minibem_event *event = &run->events[i];
    if (event->product != run->typical_product || event->rank >= MOST_RANKS)
      continue;
    line.events = pool_reserve(pool, line.events, line.count + 1, sizeof *line.events);
    if (!line.events)
      return (Timeline){0};
    line.events[line.count++] = *event;
    line.origin = fmin(line.origin, event->start);
    if (event->kind == MINIBEM_EVENT_MESSAGE)
      line.origin = fmin(line.origin, event->ready);
    end = fmax(end, event->end);
  }
  if (!line.events || !(end > line.origin))
    return (Timeline){0};
  qsort(line.events, line.count, sizeof *line.events, by_rank_and_start);
  line.length = end - line.origin;
  line.ticks = pow(10, 4 - floor(log10(line.length)));
  return line;
}

static double offset(const Timeline *line, double time) {
  return round((time - line->origin) * line->ticks) / line->ticks;
}

/* Of one thread, or of all if `thread` is negative. */
static json_t *spans(const Timeline *line, int rank, int thread, minibem_event_kind kind) {
  json_t *list = json_array(), *last_end = NULL;
  for (const minibem_event *event = line->events; event < line->events + line->count; event++) {
    if (event->rank != rank || (thread >= 0 && event->thread != thread) || event->kind != kind)
      continue;
    double span[] = {offset(line, event->start), offset(line, event->end)};
    if (last_end && span[0] - json_real_value(last_end) < line->length / PIXELS) {
      json_real_set(last_end, fmax(span[1], json_real_value(last_end)));
    } else {
      json_array_append_new(list, json_numbers(span, 2));
      last_end = json_array_get(json_array_get(list, json_array_size(list) - 1), 1);
    }
  }
  return list;
}

static void add_lists(json_t *timeline, const Timeline *line, int threads) {
  json_t *tracks = json_add_array(timeline, "threads");
  json_t *messages = json_add_array(timeline, "messages");
  for (const minibem_event *event = line->events; event < line->events + line->count; event++) {
    if (event->kind != MINIBEM_EVENT_MESSAGE)
      threads = MAX(threads, event->thread + 1);
    else
      json_array_append_new(messages,
                            json_pack("{si sf sf sf sI}", "rank", event->rank, "ready",
                                      offset(line, event->ready), "posted",
                                      offset(line, event->start), "complete",
                                      offset(line, event->end), "bytes", (json_int_t)event->bytes));
  }
  for (int rank = 0; rank <= line->events[line->count - 1].rank; rank++)
    for (int thread = 0; thread < threads; thread++)
      json_array_append_new(tracks,
                            json_pack("{si si so so}", "rank", rank, "thread", thread, "compute",
                                      spans(line, rank, thread, MINIBEM_EVENT_COMPUTE), "mpi",
                                      spans(line, rank, thread, MINIBEM_EVENT_MPI)));
}

static void add_devices(json_t *devices, const Timeline *line) {
  for (int rank = 0; rank <= line->events[line->count - 1].rank; rank++)
    json_array_append_new(devices, json_pack("{si so so}", "rank", rank, "kernel",
                                             spans(line, rank, -1, MINIBEM_EVENT_KERNEL), "copy",
                                             spans(line, rank, -1, MINIBEM_EVENT_COPY)));
}

Status timeline_add(json_t *entry, const minibem_run *run, int threads) {
  SCOPED_POOL(pool);
  Timeline line = typical_product(run, &pool);
  if (line.count) {
    json_t *timeline = json_add_object(entry, "timeline");
    json_set_number(timeline, "seconds", offset(&line, line.origin + line.length));
    add_lists(timeline, &line, threads);
    if (strcmp(run->device, "host") != 0)
      add_devices(json_add_array(timeline, "devices"), &line);
  }
  return pool_status(&pool);
}
