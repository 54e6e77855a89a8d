#include "output/trace.h"

#include "base/types.h"
#include "output/file.h"
#include "output/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Whole nanoseconds, Perfetto's resolution, so that rounding cannot make neighbours overlap. */
static double microseconds(double seconds) { return round(1e9 * seconds) / 1e3; }

/* The tracks of a process are its threads, and then those of a device. */
enum { KERNEL_TRACK = -2, COPY_TRACK = -1, DEVICE_TRACK_COUNT = 2 };

/* Perfetto gives the number 0 a meaning of its own, and wants no two threads to share a number. */
static int get_track(int process, int thread, int thread_count) {
  int track_count = thread_count + DEVICE_TRACK_COUNT;
  return process * track_count + (thread < 0 ? track_count + thread : thread);
}

static void print_track_name(FILE *stream, int process, int track, const char *name) {
  fprintf(
      stream,
      ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}}",
      process, track, name);
}

static void print_names(FILE *stream, const Results *results, int index, int first, int threads) {
  const Request *request = &results->requests[index];
  for (int rank = 0; rank < results->layout.ranks; rank++) {
    fprintf(stream, ",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,", first + rank);
    fprintf(stream, "\"args\":{\"name\":\"run %d, %s", index + 1,
            mode_names[results->runs[index].strategy.mode]);
    if (request->frequency > 0)
      fprintf(stream, ", %g Hz", request->frequency);
    fprintf(stream, ", rank %d\"}}", rank);
    for (int thread = 0; thread < threads; thread++) {
      char name[32];
      snprintf(name, sizeof name, "thread %d", thread);
      print_track_name(stream, first + rank, get_track(first + rank, thread, threads), name);
    }
    if (strcmp(results->runs[index].device, "host") != 0) {
      print_track_name(stream, first + rank, get_track(first + rank, KERNEL_TRACK, threads),
                       "device");
      print_track_name(stream, first + rank, get_track(first + rank, COPY_TRACK, threads),
                       "device copies");
    }
  }
}

static void print_arguments(FILE *stream, const minibem_event *event) {
  fprintf(stream, ",\"args\":{\"product\":%d", event->product);
  if (event->stage >= 0)
    fprintf(stream, ",\"stage\":%d", event->stage);
  if (event->chunk >= 0)
    fprintf(stream, ",\"chunk\":%d", event->chunk);
  if (event->bytes)
    fprintf(stream, ",\"bytes\":%" PRId64 ",\"waited_us\":%.3f", event->bytes,
            microseconds(event->start - event->ready));
  fputc('}', stream);
}

static void print_span(FILE *stream, const minibem_event *event, int process, int thread_count) {
  static const char *const names[] = {"compute", "MPI", "message", "kernel", "copy"};
  int thread = event->kind == MINIBEM_EVENT_KERNEL ? KERNEL_TRACK
               : event->kind == MINIBEM_EVENT_COPY ? COPY_TRACK
                                                   : event->thread;
  double start = microseconds(event->start);
  fprintf(stream, ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f",
          names[event->kind], process, get_track(process, thread, thread_count), start,
          microseconds(event->end) - start);
  print_arguments(stream, event);
  fputc('}', stream);
}

static void print_message(FILE *stream, const minibem_event *event, int process, int track,
                          int64_t id) {
  for (int end = 0; end < 2; end++) {
    fprintf(stream,
            ",\n{\"ph\":\"%c\",\"name\":\"message\",\"cat\":\"MPI\",\"pid\":%d,\"tid\":%d,"
            "\"id2\":{\"local\":\"0x%" PRIx64 "\"},\"ts\":%.3f",
            end ? 'e' : 'b', process, track, id, microseconds(end ? event->end : event->start));
    if (!end)
      print_arguments(stream, event);
    fputc('}', stream);
  }
}

static Status print_trace(FILE *stream, const void *content) {
  const Results *results = content;
  int threads = results->layout.threads;
  for (const minibem_run *run = results->runs; run < results->runs + results->run_count; run++)
    for (int64_t i = 0; i < run->event_count; i++)
      threads = MAX(threads, run->events[i].thread + 1);

  fprintf(stream,
          "{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,"
          "\"args\":{\"sort_index\":0,\"command\":\"%s\"}}",
          results->command);
  for (int index = 0; index < results->run_count; index++) {
    const minibem_run *run = &results->runs[index];
    int first = 1 + index * results->layout.ranks;
    if (run->event_count)
      print_names(stream, results, index, first, threads);
    for (int64_t i = 0; i < run->event_count; i++) {
      const minibem_event *event = &run->events[i];
      int process = first + event->rank;
      if (event->kind == MINIBEM_EVENT_MESSAGE)
        print_message(stream, event, process, get_track(process, 0, threads), i + 1);
      else
        print_span(stream, event, process, threads);
    }
  }
  fputs("\n]}\n", stream);
  return MINIBEM_OK;
}

Status trace_write(const char *path, const Results *results) {
  return file_write(path, print_trace, results);
}
