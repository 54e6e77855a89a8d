#include "mesh/raw_mesh.h"

#include <stdio.h>
#include <string.h>

Status add_raw_vertex(RawMesh *raw, Vec3 point) {
  if (raw->vertex_count == MESH_LIMIT)
    return set_error(MINIBEM_NO_RESOURCES, "more than %d vertices", MESH_LIMIT);
  POOL_APPEND(raw->pool, raw->vertices, raw->vertex_count, point);
  return pool_status(raw->pool);
}

Status add_raw_triangle(RawMesh *raw, Index a, Index b, Index c, Index group_set) {
  if (raw->triangle_count == MESH_LIMIT)
    return set_error(MINIBEM_NO_RESOURCES, "more than %d triangles", MESH_LIMIT);
  raw->triangles =
      pool_reserve(raw->pool, raw->triangles, raw->triangle_count + 1, sizeof(Index[3]));
  if (raw->triangles) {
    memcpy(raw->triangles[raw->triangle_count], (Index[]){a, b, c}, sizeof(Index[3]));
    POOL_APPEND(raw->pool, raw->group_sets, raw->triangle_count, group_set);
  }
  return pool_status(raw->pool);
}

char *describe_changes(const RawMesh *raw, Pool *pool) {
  static const struct {
    const char *verb, *singular, *plural;
  } phrases[CHANGE_KINDS] = {
      [IGNORED_LINES] = {"ignored", "point or line", "points or lines"},
      [IGNORED_VOLUMES] = {"ignored", "volume element", "volume elements"},
      [BOUNDED_VOLUMES] = {"took the boundary of", "volume element", "volume elements"},
      [SPLIT_POLYGONS] = {"split", "polygon", "polygons"},
      [SPLIT_SECOND_ORDER] = {"split", "second-order element", "second-order elements"},
      [WELDED_VERTICES] = {"welded", "vertex", "vertices"},
      [UNUSED_VERTICES] = {"dropped", "unused vertex", "unused vertices"},
      [DEGENERATE_TRIANGLES] = {"dropped", "degenerate triangle", "degenerate triangles"},
      [SPLIT_NEIGHBOURS] = {"split", "adjacent triangle", "adjacent triangles"},
      [DUPLICATE_TRIANGLES] = {"dropped", "duplicate triangle", "duplicate triangles"},
      [FLIPPED_TRIANGLES] = {"flipped", "triangle", "triangles"}};
  enum { MAX_PHRASE_LENGTH = 80 };
  char text[CHANGE_KINDS * MAX_PHRASE_LENGTH] = "", *end = text;
  for (int kind = 0; kind < CHANGE_KINDS; kind++) {
    long long count = raw->changes[kind];
    if (count)
      end += snprintf(end, MAX_PHRASE_LENGTH, "%s%s %lld %s", end == text ? "" : ", ",
                      phrases[kind].verb, count,
                      count == 1 ? phrases[kind].singular : phrases[kind].plural);
  }
  return pool_printf(pool, "%s", text);
}
