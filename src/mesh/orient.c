/* Triangle t has two sides: 2 t, to which its normal points, and 2 t + 1. Sides that face each
 * other across an edge are joined into sets.
 *
 * Joined across the edges of exactly two triangles, the sets are the faces of sheets. Joined across
 * all edges they are shells, each of which bounds one region of space. A shell that has its region
 * outside it has a positive volume, so a closed triangle is one with exactly one side in such a
 * shell. A screen or a fin has both sides in one shell; a wall between two solids has neither in a
 * positive one. */
#include "mesh/inside.h"
#include "mesh/repair_steps.h"

#include <stdlib.h>

typedef struct {
  Pool *pool;
  Mesh *mesh;
  const Edges *edges;
  Index *sides; /* disjoint sets */
  Index *shell; /* of each closed triangle, counted from 0 */
  Index shell_count;
  bool *flipped;
} Surface;

static void flip(Surface *surface, Index t) {
  Index *corner = surface->mesh->triangles[t];
  Index second = corner[1];
  corner[1] = corner[2];
  corner[2] = second;
  surface->flipped[t] = !surface->flipped[t];
}

/* ---- Joining sides ---- */

static Index get_use_vertex(const Mesh *mesh, Index use, int ahead) {
  return mesh->triangles[use / 3][(use + ahead) % 3];
}

/* The side that looks anticlockwise about the edge, directed from its smaller vertex. */
static Index get_leading_side(const Mesh *mesh, Index use) {
  return use / 3 * 2 + (get_use_vertex(mesh, use, 0) > get_use_vertex(mesh, use, 1));
}

/* `second` is the next triangle anticlockwise about the edge, or `first` again at a rim. */
static void join(Surface *surface, Index first, Index second) {
  sets_join(surface->sides, get_leading_side(surface->mesh, first),
            get_leading_side(surface->mesh, second) ^ 1);
}

static void join_sheets(Surface *surface) {
  const Edges *edges = surface->edges;
  for (Index e = 0; e < edges->count; e++) {
    Index first = edges->first_use[e];
    if (edges_has_two_uses(edges, e)) {
      join(surface, first, edges->next_use[first]);
      join(surface, edges->next_use[first], first);
    }
  }
}

/* `spokes` has room for every triangle. */
static void join_around(Surface *surface, Index edge, SortItem *spokes) {
  const Mesh *mesh = surface->mesh;
  const Edges *edges = surface->edges;
  Index start = edges->first_use[edge];
  Vec3 origin = mesh->vertices[edges->ends[edge][0]];
  Vec3 axis = vec3_unit(vec3_sub(mesh->vertices[edges->ends[edge][1]], origin));
  Vec3 up = vec3_cross(axis, vec3_sub(mesh->vertices[get_use_vertex(mesh, start, 2)], origin));
  Vec3 across = vec3_cross(up, axis);
  Index count = 0;
  for (Index use = start; use != NONE; use = edges->next_use[use]) {
    Vec3 apex = vec3_sub(mesh->vertices[get_use_vertex(mesh, use, 2)], origin);
    spokes[count++] = (SortItem){atan2(vec3_dot(apex, up), vec3_dot(apex, across)), use};
  }
  qsort(spokes, count, sizeof *spokes, compare_sort_items);
  for (Index i = 0; i < count; i++)
    join(surface, spokes[i].index, spokes[(i + 1) % count].index);
}

/* ---- Choosing sides ---- */

/* Marks the triangles that disagree with the majority of their sheet or, in a tie, with its first
 * triangle. A Moebius strip has one face only, and stays as it is. */
static void find_minority(Surface *surface, bool *backward) {
  Index count = surface->mesh->triangle_count;
  Index *votes = pool_alloc(surface->pool, count, 2 * sizeof *votes);
  if (!votes)
    return;
  for (Index t = 0; t < count; t++)
    votes[sets_find(surface->sides, 2 * t)]++;
  for (Index t = 0; t < count; t++) {
    Index front = sets_find(surface->sides, 2 * t), back = sets_find(surface->sides, 2 * t + 1);
    backward[t] = votes[back] > votes[front] || (votes[back] == votes[front] && back < front);
  }
  pool_release(surface->pool, votes);
}

/* Six times the volume of the cone from a vertex of the shell: a far origin would cost digits. */
static double get_cone_volume(const Mesh *mesh, Index t, Index shell) {
  return vec3_dot(mesh_normal(mesh, t),
                  vec3_sub(mesh_corner(mesh, t, 0), mesh_corner(mesh, shell / 2, 0)));
}

/* Overrules `backward` on closed triangles, and numbers their shells. */
static void find_closed(Surface *surface, bool *backward) {
  Mesh *mesh = surface->mesh;
  double *volume = pool_alloc(surface->pool, mesh->triangle_count, 2 * sizeof *volume);
  Index *shell_map = create_index_map(surface->pool, 2 * mesh->triangle_count);
  if (!volume || !shell_map)
    return;
  for (Index t = 0; t < mesh->triangle_count; t++) {
    Index front = sets_find(surface->sides, 2 * t), back = sets_find(surface->sides, 2 * t + 1);
    if (front != back) {
      volume[front] += get_cone_volume(mesh, t, front);
      volume[back] -= get_cone_volume(mesh, t, back);
    }
  }
  for (Index t = 0; t < mesh->triangle_count; t++) {
    Index front = sets_find(surface->sides, 2 * t), back = sets_find(surface->sides, 2 * t + 1);
    mesh->closed[t] = (volume[front] > 0) != (volume[back] > 0);
    if (!mesh->closed[t])
      continue;
    backward[t] = volume[back] > 0;
    surface->shell[t] = renumber(shell_map, backward[t] ? back : front, &surface->shell_count);
  }
}

/* ---- Cavities ---- */

/* A shell is probed just outside its outermost triangles along the six half-axes. A single probe
 * could lie where the shell touches or crosses another. */
enum { PROBES = 6 };

static void place_probes(const Surface *surface, Vec3 *probes) {
  const Mesh *mesh = surface->mesh;
  double margin = get_surface_margin(mesh);
  Index seen = 0; /* shells are numbered in the order of their first triangles */
  for (Index t = 0; t < mesh->triangle_count; t++) {
    if (!mesh->closed[t])
      continue;
    Index shell = surface->shell[t];
    /* Not the centroid, whose ray would pass through an edge of every similar shell around it. */
    Vec3 point = vec3_between(mesh_corner(mesh, t, 0), mesh_corner(mesh, t, 1), M_LOG10E);
    point = vec3_between(point, mesh_corner(mesh, t, 2), M_1_PI);
    point = vec3_add(point, vec3_scale(margin, vec3_unit(mesh_normal(mesh, t))));
    for (int k = 0; k < PROBES; k++) {
      Index p = PROBES * shell + k;
      double ahead = vec3_axis(vec3_sub(point, probes[p]), k / 2);
      if (shell == seen || (k % 2 ? ahead < 0 : ahead > 0))
        probes[p] = point;
    }
    seen += shell == seen;
  }
}

/* All shells face outward so far. One that lies inside an odd number of others is a cavity. */
static Status flip_cavities(Surface *surface) {
  const Mesh *mesh = surface->mesh;
  int64_t count = (int64_t)PROBES * surface->shell_count;
  Vec3 *probes = pool_alloc(surface->pool, count, sizeof *probes);
  Index *depth = pool_alloc(surface->pool, count, sizeof *depth);
  if (surface->pool->failed)
    return pool_status(surface->pool);
  place_probes(surface, probes);
  Status status = compute_winding_numbers(mesh, count, probes, depth);
  for (Index t = 0; t < mesh->triangle_count && !status; t++) {
    Index least = INT32_MAX;
    for (int k = 0; k < PROBES && mesh->closed[t]; k++)
      least = MIN(least, depth[PROBES * surface->shell[t] + k]);
    if (mesh->closed[t] && least % 2 == 1)
      flip(surface, t);
  }
  return status;
}

Status orient(Mesh *mesh, const Edges *edges, int64_t *flipped) {
  SCOPED_POOL(scratch);
  Index count = mesh->triangle_count;
  Surface surface = {&scratch, mesh, edges, .sides = sets_new(&scratch, 2 * count)};
  surface.shell = pool_alloc(&scratch, count, sizeof(Index));
  surface.flipped = pool_alloc(&scratch, count, sizeof(bool));
  bool *backward = pool_alloc(&scratch, count, sizeof *backward);
  SortItem *spokes = pool_alloc(&scratch, count, sizeof *spokes);
  if (scratch.failed || !surface.sides)
    return pool_status(&scratch);
  join_sheets(&surface);
  find_minority(&surface, backward);
  for (Index e = 0; e < edges->count; e++)
    if (!edges_has_two_uses(edges, e))
      join_around(&surface, e, spokes);
  find_closed(&surface, backward);
  for (Index t = 0; t < count; t++)
    if (backward[t])
      flip(&surface, t);
  Status status = surface.shell_count > 1 ? flip_cavities(&surface) : pool_status(&scratch);
  for (Index t = 0; t < count; t++)
    *flipped += surface.flipped[t];
  return status;
}
