/* Merges vertices. */
#include "mesh/repair_steps.h"

#include <stdlib.h>

/* Fractions of a diagonal. The first is well above the rounding errors of a mesh a million
 * diameters from the origin. The second is one unit in the seventh digit. */
static const double RESOLUTION = 1e-8, SINGLE_RESOLUTION = 1e-6;

/* No seam is wider than the first fraction of the shortest edge at its vertices. One that joins
 * two bodies is also no wider than the second fraction of the longest, or than rounding. */
static const double SHORTEST_EDGE_FRACTION = 0.25, LONGEST_EDGE_FRACTION = 1e-5;

/* Unit vectors within this distance are parallel. */
static const double PARALLEL_TOLERANCE = 1e-4;

double *compute_resolutions(const RawMesh *raw, Pool *pool) {
  double *resolutions = pool_alloc(pool, raw->vertex_count, sizeof *resolutions);
  Box *boxes = pool_alloc(pool, raw->vertex_count, sizeof *boxes);
  if (pool->failed)
    return NULL;
  for (Index v = 0; v < raw->vertex_count; v++) {
    Index body = sets_find(raw->bodies, v);
    boxes[body] = box_with(body == v ? box_empty() : boxes[body], raw->vertices[v]);
  }
  for (Index v = 0; v < raw->vertex_count; v++) {
    Box box = boxes[sets_find(raw->bodies, v)];
    resolutions[v] = fmax(RESOLUTION * box_diameter(box), get_double_rounding(box));
  }
  pool_release(pool, boxes);
  return resolutions;
}

Vec3 get_format_rounding(const RawMesh *raw, Box box) {
  if (!raw->single_precision)
    return (Vec3){0};
  /* Far from the origin, a text file may well have more digits than its format promises. */
  double limit = SINGLE_RESOLUTION * box_diameter(raw->box);
  return (Vec3){MIN(limit, FLT_EPSILON * MAX(fabs(box.low.x), fabs(box.high.x))),
                MIN(limit, FLT_EPSILON * MAX(fabs(box.low.y), fabs(box.high.y))),
                MIN(limit, FLT_EPSILON * MAX(fabs(box.low.z), fabs(box.high.z)))};
}

/* Replaces each vertex by the representative of its set in `targets`. */
static void apply_welds(RawMesh *raw, Index *targets) {
  for (Index v = 0; v < raw->vertex_count; v++)
    if (targets[v] != v) {
      raw->changes[WELDED_VERTICES]++;
      sets_join(raw->bodies, v, targets[v]);
    }
  for (Index t = 0; t < raw->triangle_count; t++)
    for (int k = 0; k < 3; k++)
      raw->triangles[t][k] = sets_find(targets, raw->triangles[t][k]);
}

Status collapse_short_edges(RawMesh *raw) {
  SCOPED_POOL(scratch);
  Index *targets = sets_new(&scratch, raw->vertex_count);
  const double *resolutions = compute_resolutions(raw, &scratch);
  if (scratch.failed)
    return pool_status(&scratch);
  for (Index use = 0; use < 3 * raw->triangle_count; use++) {
    Index a = raw->triangles[use / 3][use % 3], b = raw->triangles[use / 3][(use + 1) % 3];
    Box point = {raw->vertices[a], raw->vertices[a]};
    Vec3 rounding = get_format_rounding(raw, point);
    Box range = {vec3_sub(point.low, rounding), vec3_add(point.low, rounding)};
    if (box_distance(range, (Box){raw->vertices[b], raw->vertices[b]}) <= resolutions[a])
      sets_join(targets, a, b);
  }
  apply_welds(raw, targets);
  return pool_status(&scratch);
}

/* ---- Finding close vertices ---- */

/* A vertex's edges. */
typedef struct {
  double shortest, longest;
  Index open_count, open_uses[2]; /* the first two open edges */
} VertexEdges;

/* Of the open edge `use`: its direction from `vertex`, and the direction into its triangle. */
static void get_edge_frame(const RawMesh *raw, Index vertex, Index use, Vec3 frame[2]) {
  const Index *corner = raw->triangles[use / 3];
  Index end = corner[use % 3] == vertex ? corner[(use + 1) % 3] : corner[use % 3];
  Vec3 apex = vec3_sub(raw->vertices[corner[(use + 2) % 3]], raw->vertices[vertex]);
  frame[0] = vec3_unit(vec3_sub(raw->vertices[end], raw->vertices[vertex]));
  frame[1] = vec3_unit(vec3_cross(vec3_cross(frame[0], apex), frame[0]));
}

/* Whether the sheets at the vertices a and b lie on top of each other, as a capacitor's plates do.
 * At a seam, they leave their common edge in different directions. */
static bool are_stacked(const RawMesh *raw, const VertexEdges *edges, Index a, Index b) {
  for (int i = 0; i < edges[a].open_count; i++)
    for (int j = 0; j < edges[b].open_count; j++) {
      Vec3 first[2], second[2];
      get_edge_frame(raw, a, edges[a].open_uses[i], first);
      get_edge_frame(raw, b, edges[b].open_uses[j], second);
      if (vec3_distance(first[0], second[0]) < PARALLEL_TOLERANCE &&
          vec3_distance(first[1], second[1]) < PARALLEL_TOLERANCE)
        return true;
    }
  return false;
}

/* Returns disjoint sets of vertices that are within each other's radius, or NULL. A negative radius
 * excludes a vertex. If `edges` is not NULL, stacked sheets are not matched. */
static Index *match_vertices(const RawMesh *raw, const double *radii, const VertexEdges *edges,
                             Pool *pool) {
  Index *targets = sets_new(pool, raw->vertex_count), count = 0, kept_count = 0;
  SortItem *items = pool_alloc(pool, raw->vertex_count, sizeof *items);
  if (pool->failed)
    return NULL;
  for (Index v = 0; v < raw->vertex_count; v++)
    if (radii[v] >= 0)
      items[count++] = (SortItem){project_obliquely(vec3_sub(raw->vertices[v], raw->box.low)), v};
  qsort(items, count, sizeof *items, compare_sort_items);
  for (Index i = 0; i < count; i++) {
    Index v = items[i].index, match = NONE;
    for (Index j = kept_count - 1;
         match == NONE && j >= 0 && items[i].key - items[j].key <= radii[v]; j--) {
      Index w = items[j].index;
      if (vec3_distance(raw->vertices[v], raw->vertices[w]) <= MIN(radii[v], radii[w]) &&
          !(edges && are_stacked(raw, edges, v, w)))
        match = w;
    }
    if (match == NONE)
      items[kept_count++] = items[i];
    else
      sets_join(targets, v, match);
  }
  return targets;
}

Status weld_within_distance(RawMesh *raw, double distance) {
  SCOPED_POOL(scratch);
  double *radii = pool_alloc(&scratch, raw->vertex_count, sizeof *radii);
  if (!radii)
    return pool_status(&scratch);
  distance = fmax(distance, get_double_rounding(raw->box));
  for (Index v = 0; v < raw->vertex_count; v++)
    radii[v] = -1;
  for (Index use = 0; use < 3 * raw->triangle_count; use++)
    radii[raw->triangles[use / 3][use % 3]] = distance;
  Index *targets = match_vertices(raw, radii, NULL, &scratch);
  if (targets)
    apply_welds(raw, targets);
  return pool_status(&scratch);
}

/* ---- Seams ---- */

/* Returns the number of open edges. */
static Index measure_edges(const Mesh *mesh, const Edges *edges, VertexEdges *vertex_edges) {
  Index open_count = 0;
  for (Index e = 0; e < edges->count; e++) {
    double length = edges_length(edges, mesh, e);
    open_count += is_open_edge(edges, e);
    for (int end = 0; end < 2; end++) {
      VertexEdges *vertex = &vertex_edges[edges->ends[e][end]];
      vertex->shortest = vertex->longest > 0 ? MIN(vertex->shortest, length) : length;
      vertex->longest = MAX(vertex->longest, length);
      if (is_open_edge(edges, e) && vertex->open_count < 2)
        vertex->open_uses[vertex->open_count++] = edges->first_use[e];
    }
  }
  return open_count;
}

/* The widest seam that the precision of the file can explain. */
static double get_max_seam_width(const RawMesh *raw) {
  double width = (raw->single_precision ? SINGLE_RESOLUTION : RESOLUTION) * box_diameter(raw->box);
  if (!raw->significant_digits)
    return width;
  double magnitude = 0;
  for (int axis = 0; axis < 3; axis++)
    magnitude =
        fmax(magnitude, fmax(-vec3_axis(raw->box.low, axis), vec3_axis(raw->box.high, axis)));
  return fmax(width, 2 * pow(10, floor(log10(magnitude)) + 1 - raw->significant_digits));
}

/* Cancels the welds that would merge bodies, unless they close a surface, or that surface shows
 * rounding errors of this size anyway: as a seam within one body, or as a detached triangle. */
static void keep_bodies_apart(const RawMesh *raw, const Edges *edges, Index *targets, Pool *pool) {
  Index *merged = sets_new(pool, raw->vertex_count);
  Index *triangle_counts = pool_alloc(pool, raw->vertex_count, sizeof *triangle_counts);
  bool *stays_open = pool_alloc(pool, raw->vertex_count, sizeof *stays_open);
  bool *is_noisy = pool_alloc(pool, raw->vertex_count, sizeof *is_noisy);
  if (pool->failed)
    return;
  for (Index t = 0; t < raw->triangle_count; t++)
    triangle_counts[sets_find(raw->bodies, raw->triangles[t][0])]++;
  for (Index v = 0; v < raw->vertex_count; v++) {
    targets[v] = sets_find(targets, v);
    sets_join(merged, v, targets[v]);
    sets_join(merged, v, raw->bodies[v]);
  }
  Table seams = {.pool = pool}; /* the number of uses of each formerly open edge, minus 1 */
  for (Index e = 0; e < edges->count; e++)
    if (is_open_edge(edges, e))
      ++*table_put(&seams, edge_key(targets[edges->ends[e][0]], targets[edges->ends[e][1]]));
  for (Index i = 0; i < seams.count; i++)
    stays_open[sets_find(merged, (Index)seams.entries[i].key.a)] |= seams.entries[i].value == 0;
  for (Index v = 0; v < raw->vertex_count; v++) {
    Index a = sets_find(raw->bodies, v), b = sets_find(raw->bodies, targets[v]);
    is_noisy[sets_find(merged, v)] |=
        targets[v] != v && (a == b || triangle_counts[a] == 1 || triangle_counts[b] == 1);
  }
  for (Index v = 0; v < raw->vertex_count; v++)
    if (stays_open[sets_find(merged, v)] && !is_noisy[sets_find(merged, v)])
      targets[v] = v;
}

/* A narrow seam is noise, whatever it joins. A wide one may be a real gap between two bodies. */
static Status weld_open_edges(RawMesh *raw, bool wide, Index *open_count) {
  SCOPED_POOL(scratch);
  const Mesh view = {.vertex_count = raw->vertex_count,
                     .triangle_count = raw->triangle_count,
                     .vertices = raw->vertices,
                     .triangles = raw->triangles};
  Edges edges;
  edges_find(&edges, &view, &scratch);
  VertexEdges *vertex_edges = pool_alloc(&scratch, raw->vertex_count, sizeof *vertex_edges);
  double *radii = pool_alloc(&scratch, raw->vertex_count, sizeof *radii);
  if (scratch.failed || !(*open_count = measure_edges(&view, &edges, vertex_edges)))
    return pool_status(&scratch);
  double wide_width = get_max_seam_width(raw), noise_width = RESOLUTION * box_diameter(raw->box);
  for (Index v = 0; v < raw->vertex_count; v++) {
    Vec3 rounding = get_format_rounding(raw, (Box){raw->vertices[v], raw->vertices[v]});
    double narrow_width = fmax(vec3_norm(rounding),
                               fmin(noise_width, LONGEST_EDGE_FRACTION * vertex_edges[v].longest));
    radii[v] = vertex_edges[v].open_count ? fmin(wide ? wide_width : narrow_width,
                                                 SHORTEST_EDGE_FRACTION * vertex_edges[v].shortest)
                                          : -1;
  }
  Index *targets = match_vertices(raw, radii, vertex_edges, &scratch);
  if (targets && wide)
    keep_bodies_apart(raw, &edges, targets, &scratch);
  if (targets)
    apply_welds(raw, targets);
  return pool_status(&scratch);
}

Status weld_seams(RawMesh *raw) {
  Index open_count = 0;
  Status status = weld_open_edges(raw, false, &open_count);
  return status || !open_count ? status : weld_open_edges(raw, true, &open_count);
}
