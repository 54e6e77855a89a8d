#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The number after `key` on the first line that starts with it, or `otherwise`. */
static double number_in(const char *folder, const char *name, const char *key, double otherwise) {
  char text[2 * PATH_MAX];
  snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE *file = fopen(text, "r");
  if (!file)
    return otherwise;
  double value = otherwise;
  while (fgets(text, sizeof text, file)) {
    if (strncmp(text, key, strlen(key)) != 0)
      continue;
    char *end = NULL;
    double number = strtod(text + strlen(key), &end);
    if (end != text + strlen(key))
      value = number;
    break;
  }
  fclose(file);
  return value;
}

/* A group is bound by its ancestors too. Cached files do not count as used: they give way. */
static double group_room(const char *root, const char *group, const char *limit, const char *used) {
  char folder[PATH_MAX + 32];
  snprintf(folder, sizeof folder, "%s%s", root, group);
  double room = INFINITY;
  while (strlen(folder) >= strlen(root)) {
    room = fmin(room,
                number_in(folder, limit, "", INFINITY) - number_in(folder, "memory.stat", used, 0));
    *strrchr(folder, '/') = '\0';
  }
  return room;
}

static double control_group_room(void) {
  FILE *file = fopen("/proc/self/cgroup", "r");
  if (!file)
    return INFINITY;
  double room = INFINITY;
  for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    const char *version_1 = strstr(line, ":memory:");
    if (version_1)
      room = fmin(room, group_room("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                                   "memory.limit_in_bytes", "total_rss "));
    else if (strncmp(line, "0::", 3) == 0)
      room = fmin(room, group_room("/sys/fs/cgroup", line + 3, "memory.max", "anon "));
  }
  fclose(file);
  return room;
}

double memory_available(int processes) {
  double node = 1024 * number_in("/proc", "meminfo", "MemAvailable:", INFINITY);
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  double own = (double)limit.rlim_cur - 1024 * number_in("/proc/self", "status", "VmSize:", 0);
  return fmax(0, fmin(own, fmin(node, control_group_room()) / processes));
}

double get_peak_bytes(void) { return 1024 * number_in("/proc/self", "status", "VmHWM:", 0); }
