/* One typical product of each run, one above the other on a common time axis. */
#include "output/chart.h"
#include "output/plot_parts.h"

#include "base/types.h"

#include <math.h>

enum { MAX_RANKS = 8 }; /* more lanes than these would not fit on a screen */
enum { WIDTH = 960, LEFT = 140, RIGHT = 24, TOP = 58, FOOT = 48 };   /* pixels */
enum { HEADING = 30, THREAD_LANE = 15, MESSAGE_LANE = 26, GAP = 6 }; /* pixels */

enum { COMPUTING, IN_MPI, IDLE, WAITING, IN_FLIGHT };
static const struct {
  const char *name, *color;
} STATES[] = {{"computing", BLUE},
              {"in MPI", ORANGE},
              {"idle", "#e4e4e4"},
              {"message waiting to be posted", PURPLE},
              {"message in flight", "#123f33"}};

static double length_of(const json_t *run) { return number_at(run, "timeline.seconds"); }

/* How many of the run's "timeline.threads" or "timeline.messages" belong to `rank`. */
static int count_in_rank(const json_t *run, const char *path, int rank) {
  int count = 0;
  size_t i = 0;
  const json_t *item = NULL;
  json_array_foreach(json_at(run, path), i, item) count += number_at(item, "rank") == rank;
  return count;
}

static double rank_height(const json_t *run, int rank) {
  int threads = count_in_rank(run, "timeline.threads", rank) +
                2 * count_in_rank(run, "timeline.devices", rank);
  int messages = count_in_rank(run, "timeline.messages", rank);
  return threads * THREAD_LANE + (messages ? MESSAGE_LANE : 0) + (threads ? GAP : 0);
}

/* `time` is in milliseconds, `start` and `end` in seconds. */
static void draw_span(Page *page, const Axis *time, int state, double start, double end, double y,
                      double height) {
  const double thinnest = 0.3; /* pixels: a single poll must stay visible */
  if (!(end > start))
    return;
  double x = axis_pixel(time, fmax(1e3 * start, 0));
  double width = axis_pixel(time, fmin(1e3 * end, time->high)) - x;
  if (width > 0)
    fprintf(page->file, "<path d='M%.2f %.1fh%.2fv%.1fH%.2f' fill='%s'/>\n", x, y,
            fmax(width, thinnest), height, x, STATES[state].color);
}

static void draw_spans(Page *page, const Axis *time, int state, const json_t *spans, double y) {
  size_t i = 0;
  const json_t *span = NULL;
  json_array_foreach(spans, i, span) {
    draw_span(page, time, state, number_of(json_array_get(span, 0)),
              number_of(json_array_get(span, 1)), y, THREAD_LANE - 2);
  }
}

/* Messages overlap in time, so each lies a little lower in the lane than the one before. */
static void draw_messages(Page *page, const Axis *time, const json_t *run, int rank, double y) {
  int count = count_in_rank(run, "timeline.messages", rank);
  if (!count)
    return;
  page_label(page, LEFT - 8, y + MESSAGE_LANE / 2.0, "text-anchor='end' fill='#555'", "messages");
  double room = MESSAGE_LANE - 2;
  double height = fmin(fmax(room / count, 2), THREAD_LANE - 2);
  double step = (room - height) / MAX(count - 1, 1);
  y += count == 1 ? step / 2 : 0;
  size_t i = 0;
  const json_t *message = NULL;
  json_array_foreach(json_at(run, "timeline.messages"), i, message) {
    if (number_at(message, "rank") != rank)
      continue;
    double posted = number_at(message, "posted");
    draw_span(page, time, WAITING, number_at(message, "ready"), posted, y, height);
    draw_span(page, time, IN_FLIGHT, posted, number_at(message, "complete"), y, height);
    y += step;
  }
}

static void draw_rank(Page *page, const Axis *time, const json_t *run, int rank, double y) {
  page_label(page, 16, y + 6, "", page_format(page, "rank %d", rank));
  size_t i = 0;
  const json_t *thread = NULL;
  json_array_foreach(json_at(run, "timeline.threads"), i, thread) {
    if (number_at(thread, "rank") != rank)
      continue;
    page_label(page, LEFT - 8, y + 6, "text-anchor='end' fill='#555'",
               page_format(page, "thread %g", number_at(thread, "thread")));
    draw_span(page, time, IDLE, 0, length_of(run), y, THREAD_LANE - 2);
    draw_spans(page, time, COMPUTING, json_at(thread, "compute"), y);
    draw_spans(page, time, IN_MPI, json_at(thread, "mpi"), y);
    y += THREAD_LANE;
  }
  const json_t *device = json_array_get(json_at(run, "timeline.devices"), rank);
  for (int is_copy = 0; device && is_copy < 2; is_copy++, y += THREAD_LANE) {
    page_label(page, LEFT - 8, y + 6, "text-anchor='end' fill='#555'",
               is_copy ? "copies" : "device");
    draw_span(page, time, IDLE, 0, length_of(run), y, THREAD_LANE - 2);
    draw_spans(page, time, is_copy ? IN_FLIGHT : COMPUTING,
               json_at(device, is_copy ? "copy" : "kernel"), y);
  }
  draw_messages(page, time, run, rank, y);
}

static void draw_legend(Page *page) {
  static const int places[LENGTH(STATES)] = {0, 110, 196, 266, 496};
  for (size_t i = 0; i < LENGTH(STATES); i++) {
    fprintf(page->file, "<rect x='%d' y='36' width='16' height='12' fill='%s'/>", LEFT + places[i],
            STATES[i].color);
    page_label(page, LEFT + places[i] + 22, 42, "", STATES[i].name);
  }
}

void plot_timelines(Page *page, const RunSet *set) {
  Axis time = {.title = "milliseconds", .from = LEFT, .to = WIDTH - RIGHT};
  double tops[MAX_RUNS + 1] = {TOP};
  for (size_t r = 0; r < set->count; r++) {
    tops[r + 1] = tops[r];
    if (!(length_of(set->runs[r]) > 0))
      continue;
    time.high = fmax(time.high, 1e3 * length_of(set->runs[r]));
    tops[r + 1] += HEADING;
    for (int rank = 0; rank < MAX_RANKS; rank++)
      tops[r + 1] += rank_height(set->runs[r], rank);
  }
  if (time.high == 0)
    return;

  double ranks = number_at(set->report, "machine.ranks");
  page_figure(page, "timeline", WIDTH, tops[set->count] + FOOT,
              ranks > MAX_RANKS
                  ? page_format(page, "The median product, on %d of %g ranks", MAX_RANKS, ranks)
                  : "The median product");
  draw_legend(page);
  axis_draw_horizontal(page, &time, TOP + HEADING, tops[set->count]);
  for (size_t r = 0; r < set->count; r++) {
    if (tops[r + 1] == tops[r])
      continue;
    fprintf(page->file, "<rect y='%g' width='%d' height='%d' fill='#fff'/>", tops[r], WIDTH,
            HEADING);
    page_label(page, 8, tops[r] + 16, "font-weight='bold'",
               page_format(page, "%s: %.4g ms", set->names[r], 1e3 * length_of(set->runs[r])));
    double y = tops[r] + HEADING;
    for (int rank = 0; rank < MAX_RANKS; rank++) {
      double height = rank_height(set->runs[r], rank);
      if (height > 0)
        draw_rank(page, &time, set->runs[r], rank, y);
      y += height;
    }
  }
  fputs("</svg>\n", page->file);
}
