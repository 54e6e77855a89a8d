/* Point lists: X, Y and Z on each line, with an optional count, header, indices and labels. */
#ifndef CLI_POINTS_H
#define CLI_POINTS_H

#include "base/pool.h"
#include "base/vec3.h"

typedef struct {
  Vec3 *positions;
  int64_t count;
} Points;

/* Collective, but the status of parsing is local. Appends the file's points: at least one. */
Status read_points(Points *points, const char *path, Pool *pool);

#endif
