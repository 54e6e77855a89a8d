#include "output/progress.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double QUIET_SECONDS = 1, REDRAW_SECONDS = 0.2;
/* A log gets a line only after both this much time and this much of the phase. */
static const double LOG_SECONDS = 5, LOG_FRACTION = 0.2;

void progress_clear(Progress *progress) {
  if (progress->line_open) {
    fputs("\r\033[K", stdout);
    fflush(stdout);
  }
  *progress = (Progress){0};
}

void progress_show(void *context, const char *phase, double done) {
  Progress *progress = context;
  double now = wall_time();
  if (done >= 1) {
    progress_clear(progress);
    return;
  }
  if (strncmp(phase, progress->phase, sizeof progress->phase - 1) != 0) {
    progress_clear(progress);
    snprintf(progress->phase, sizeof progress->phase, "%s", phase);
    progress->start = progress->shown_at = now;
  }
  double waited = now - progress->shown_at;
  if (done <= 0 || now - progress->start < QUIET_SECONDS || waited < REDRAW_SECONDS)
    return;
  /* Under mpirun standard output is always a pseudo-terminal, even in a batch job. */
  bool terminal = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
  bool first = progress->shown_done == 0;
  if (!terminal && (waited < LOG_SECONDS || (!first && done - progress->shown_done < LOG_FRACTION)))
    return;
  double left = (now - progress->start) * (1 - done) / done;
  printf("%s%s: %d%%, about %.0f %s left%s", terminal ? "\r\033[K" : "", phase, (int)(100 * done),
         left < 120 ? floor(left) + 1 : left / 60, left < 120 ? "s" : "min", terminal ? "" : "\n");
  fflush(stdout);
  progress->line_open = terminal;
  progress->shown_at = now;
  progress->shown_done = done;
}
