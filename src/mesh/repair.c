/* Turns a raw mesh into a mesh. */
#include "mesh/repair_steps.h"

#include <stdlib.h>
#include <string.h>

/* ---- Degenerate and duplicate triangles ---- */

static double get_edge_length(const RawMesh *raw, Index a, Index b) {
  return vec3_distance(raw->vertices[a], raw->vertices[b]);
}

static double get_doubled_area(const RawMesh *raw, Index a, Index b, Index c) {
  const Vec3 *point = raw->vertices;
  return vec3_norm(vec3_cross(vec3_sub(point[b], point[a]), vec3_sub(point[c], point[a])));
}

/* Whether the height over the longest edge is within the tolerance. */
static bool is_flat(const RawMesh *raw, Index a, Index b, Index c, double tolerance) {
  double longest = fmax(get_edge_length(raw, a, b),
                        fmax(get_edge_length(raw, b, c), get_edge_length(raw, c, a)));
  return get_doubled_area(raw, a, b, c) <= tolerance * longest;
}

/* Records that vertex m lies on the edge from a to b, if it is between the two. */
static void record_junction(const RawMesh *raw, Table *junctions, Index a, Index b, Index m) {
  Key key = edge_key(a, b);
  key.c = m;
  if (MAX(get_edge_length(raw, a, m), get_edge_length(raw, m, b)) < get_edge_length(raw, a, b))
    table_put(junctions, key);
}

static void move_triangle(RawMesh *raw, Index source, Index target) {
  memmove(raw->triangles[target], raw->triangles[source], sizeof *raw->triangles);
  raw->group_sets[target] = raw->group_sets[source];
}

static void drop_flat_triangles(RawMesh *raw, const double *resolutions, Table *junctions) {
  Index kept_count = 0;
  for (Index t = 0; t < raw->triangle_count; t++) {
    const Index *v = raw->triangles[t];
    if (!is_flat(raw, v[0], v[1], v[2], resolutions[v[0]]))
      move_triangle(raw, t, kept_count++);
    else
      for (int k = 0; k < 3; k++)
        record_junction(raw, junctions, v[k], v[(k + 1) % 3], v[(k + 2) % 3]);
  }
  raw->changes[DEGENERATE_TRIANGLES] += raw->triangle_count - kept_count;
  raw->triangle_count = kept_count;
}

/* Picks one vertex at which to cut each edge. Where two lie on it, each also lies on the part
 * between the other and the far end. */
static void choose_cuts(const RawMesh *raw, Table *junctions, Table *cuts) {
  for (Index j = 0; j < junctions->count; j++) {
    Key junction = junctions->entries[j].key;
    Index a = (Index)junction.a, b = (Index)junction.b, m = (Index)junction.c;
    Index *cut = table_put(cuts, edge_key(a, b));
    if (*cut == NONE) {
      *cut = m;
      continue;
    }
    bool before = get_edge_length(raw, a, m) < get_edge_length(raw, a, *cut);
    record_junction(raw, junctions, before ? a : b, *cut, m);
    record_junction(raw, junctions, before ? b : a, m, *cut);
  }
}

/* Each half must have an area, and less than the whole: that ends the splitting. */
static bool can_cut(const RawMesh *raw, Index a, Index b, Index c, Index m, double tolerance) {
  return m != NONE && !is_flat(raw, a, m, c, tolerance) && !is_flat(raw, m, b, c, tolerance) &&
         fmax(get_doubled_area(raw, a, m, c), get_doubled_area(raw, m, b, c)) <
             get_doubled_area(raw, a, b, c);
}

/* A flat triangle with three distinct corners joins one long edge to two short ones. Dropping it
 * would leave a slit, so its neighbours on the long edge are split at its middle corner. */
static Status drop_degenerate_triangles(RawMesh *raw) {
  SCOPED_POOL(scratch);
  Table junctions = {.pool = &scratch}, cuts = {.pool = &scratch};
  const double *resolutions = compute_resolutions(raw, &scratch);
  if (!resolutions)
    return pool_status(&scratch);
  drop_flat_triangles(raw, resolutions, &junctions);
  choose_cuts(raw, &junctions, &cuts);
  Status status = MINIBEM_OK;
  for (Index t = 0; t < raw->triangle_count && cuts.count; t++)
    for (int k = 0; k < 3 && !status; k++) {
      Index *vertex = raw->triangles[t];
      Index a = vertex[k], b = vertex[(k + 1) % 3], c = vertex[(k + 2) % 3];
      Index m = table_get(&cuts, edge_key(a, b));
      if (!can_cut(raw, a, b, c, m, resolutions[a]))
        continue;
      vertex[(k + 1) % 3] = m;
      status = add_raw_triangle(raw, m, b, c, raw->group_sets[t]);
      raw->changes[SPLIT_NEIGHBOURS]++;
      k = -1; /* the half that stays here has new edges */
    }
  return status ? status : pool_status(&scratch);
}

/* Drops the triangles that repeat a vertex or an earlier triangle. That one then belongs to the
 * groups of both. */
static Status drop_duplicate_triangles(RawMesh *raw) {
  SCOPED_POOL(scratch);
  Table indices = {.pool = &scratch};
  Index kept_count = 0;
  for (Index t = 0; t < raw->triangle_count; t++) {
    Key key = triangle_key(raw->triangles[t][0], raw->triangles[t][1], raw->triangles[t][2]);
    if (key.a == key.b || key.b == key.c) {
      raw->changes[DEGENERATE_TRIANGLES]++;
      continue;
    }
    Index *first = table_put(&indices, key);
    if (*first == NONE) {
      move_triangle(raw, t, *first = kept_count++);
    } else {
      raw->changes[DUPLICATE_TRIANGLES]++;
      raw->group_sets[*first] =
          unite_sets(&raw->groups, raw->group_sets[*first], raw->group_sets[t]);
    }
  }
  raw->triangle_count = kept_count;
  return pool_status(scratch.failed ? &scratch : raw->pool);
}

/* ---- Bodies that the repairs would destroy ---- */

typedef struct {
  double area[2]; /* before and after the repairs */
  Index triangle_count;
} BodyArea;

/* Adds each triangle with a height above rounding to the entry of its first vertex. */
static void sum_areas(const RawMesh *raw, bool is_repaired, BodyArea *areas) {
  double rounding = get_double_rounding(raw->box);
  for (Index t = 0; t < raw->triangle_count; t++) {
    const Index *v = raw->triangles[t];
    if (is_repaired || !is_flat(raw, v[0], v[1], v[2], rounding)) {
      areas[v[0]].area[is_repaired] += get_doubled_area(raw, v[0], v[1], v[2]);
      areas[v[0]].triangle_count += !is_repaired;
    }
  }
}

/* A thin solid that becomes a sheet keeps half of its area. A stray sliver is not a body. */
static Status check_bodies_remain(RawMesh *raw, BodyArea *areas) {
  static const double MIN_AREA_FRACTION = 0.25;
  sum_areas(raw, true, areas);
  for (Index v = raw->vertex_count - 1; v >= 0; v--) {
    BodyArea *body = &areas[sets_find(raw->bodies, v)];
    if (body != &areas[v]) {
      body->area[0] += areas[v].area[0];
      body->area[1] += areas[v].area[1];
      body->triangle_count += areas[v].triangle_count;
    } else if (body->triangle_count > 1 && body->area[1] < MIN_AREA_FRACTION * body->area[0]) {
      return set_error(MINIBEM_BAD_INPUT,
                       "the body at (%g, %g, %g) is thinner than the weld tolerance or the "
                       "precision of its coordinates, and would vanish; thicken it, or delete it",
                       raw->vertices[v].x, raw->vertices[v].y, raw->vertices[v].z);
    }
  }
  pool_release(raw->pool, areas);
  return raw->triangle_count ? MINIBEM_OK : set_error(MINIBEM_BAD_INPUT, "no triangle has an area");
}

/* ---- The mesh ---- */

static Box compute_used_box(const RawMesh *raw) {
  Box box = box_empty();
  for (Index t = 0; t < raw->triangle_count; t++)
    for (int k = 0; k < 3; k++)
      box = box_with(box, raw->vertices[raw->triangles[t][k]]);
  return box;
}

/* Copies the triangles, and the vertices and groups that they use. */
static Status copy_triangles(RawMesh *raw, Mesh *mesh) {
  Index *vertex_map = create_index_map(raw->pool, raw->vertex_count);
  Status status = pool_status(raw->pool);
  if (status || (status = mesh_allocate(mesh, raw->vertex_count, raw->triangle_count)))
    return status;
  memcpy(mesh->group, raw->group_sets, mesh->triangle_count * sizeof(Index));
  mesh->vertex_count = 0;
  for (Index t = 0; t < mesh->triangle_count; t++)
    for (int k = 0; k < 3; k++) {
      Index vertex = renumber(vertex_map, raw->triangles[t][k], &mesh->vertex_count);
      mesh->triangles[t][k] = vertex;
      mesh->vertices[vertex] = raw->vertices[raw->triangles[t][k]];
    }
  mesh->box = compute_used_box(raw);
  raw->changes[UNUSED_VERTICES] =
      raw->vertex_count - raw->changes[WELDED_VERTICES] - mesh->vertex_count;
  return build_groups(&raw->groups, mesh);
}

static Index *connect_vertices(Index (*triangles)[3], Index triangle_count, Index vertex_count,
                               Pool *pool) {
  Index *sets = sets_new(pool, vertex_count);
  for (Index t = 0; sets && t < triangle_count; t++)
    for (int k = 1; k < 3; k++)
      sets_join(sets, triangles[t][0], triangles[t][k]);
  return sets;
}

/* One common vertex joins two pieces. */
static Status number_bodies(Mesh *mesh) {
  SCOPED_POOL(scratch);
  Index *pieces =
      connect_vertices(mesh->triangles, mesh->triangle_count, mesh->vertex_count, &scratch);
  Index *body_map = create_index_map(&scratch, mesh->vertex_count);
  for (Index t = 0; !scratch.failed && t < mesh->triangle_count; t++)
    mesh->body[t] = renumber(body_map, sets_find(pieces, mesh->triangles[t][0]), &mesh->body_count);
  return pool_status(&scratch);
}

static Status weld_automatically(RawMesh *raw) {
  int64_t welded_count = raw->changes[WELDED_VERTICES];
  Status status = collapse_short_edges(raw);
  if (!status && raw->changes[WELDED_VERTICES] > welded_count)
    status = drop_duplicate_triangles(raw);
  welded_count = raw->changes[WELDED_VERTICES];
  if (!status)
    status = weld_seams(raw);
  /* A body that has grown has a coarser resolution. */
  return !status && raw->changes[WELDED_VERTICES] > welded_count ? collapse_short_edges(raw)
                                                                 : status;
}

static Status clean_triangles(RawMesh *raw, double weld_tolerance) {
  raw->box = compute_used_box(raw);
  double size = box_diameter(raw->box);
  if (!(size >= MESH_SMALLEST && size <= MESH_LARGEST))
    return set_error(MINIBEM_BAD_INPUT,
                     "the mesh is %g units across, outside the range from %g to %g", size,
                     MESH_SMALLEST, MESH_LARGEST);
  raw->bodies = connect_vertices(raw->triangles, raw->triangle_count, raw->vertex_count, raw->pool);
  BodyArea *areas = pool_alloc(raw->pool, raw->vertex_count, sizeof *areas);
  Status status = pool_status(raw->pool);
  if (status || (status = weld_within_distance(raw, 0)) || (status = drop_duplicate_triangles(raw)))
    return status;
  sum_areas(raw, false, areas);
  int64_t welded_count = raw->changes[WELDED_VERTICES];
  status = weld_tolerance < 0 ? weld_automatically(raw) : weld_within_distance(raw, weld_tolerance);
  if (!status)
    status = drop_degenerate_triangles(raw);
  if (!status && (raw->changes[WELDED_VERTICES] > welded_count || raw->changes[SPLIT_NEIGHBOURS]))
    status = drop_duplicate_triangles(raw);
  return status ? status : check_bodies_remain(raw, areas);
}

static Status analyse_edges(Mesh *mesh, int64_t *flipped) {
  SCOPED_POOL(scratch);
  Edges edges;
  Status status = edges_find(&edges, mesh, &scratch);
  if (!status)
    status = find_edge_faults(mesh, &edges);
  return status ? status : orient(mesh, &edges, flipped);
}

Status repair_mesh(RawMesh *raw, double weld_tolerance, int64_t max_triangles, Mesh *mesh) {
  if (!raw->triangle_count)
    return set_error(MINIBEM_BAD_INPUT,
                     "the mesh has no surface: %d vertices, but no triangles or other faces",
                     raw->vertex_count);
  Status status = mesh_check_size(raw->triangle_count, max_triangles);
  if (status || (status = clean_triangles(raw, weld_tolerance)) ||
      (status = mesh_check_size(raw->triangle_count, max_triangles)) ||
      (status = copy_triangles(raw, mesh)) || (status = number_bodies(mesh)) ||
      (status = analyse_edges(mesh, &raw->changes[FLIPPED_TRIANGLES])) ||
      (status = find_contacts(mesh, raw)))
    return status;
  if (mesh->faults)
    qsort(mesh->faults, mesh->fault_count, sizeof *mesh->faults, compare_faults);
  const minibem_fault *first = mesh->faults;
  if (first && first->kind == MINIBEM_RIM && raw->changes[IGNORED_VOLUMES])
    return set_error(
        MINIBEM_BAD_INPUT,
        "the file has volume elements, but its surface elements end at (%g, %g, %g): save "
        "the whole surface, or only the volume, or only the screen",
        first->at[0], first->at[1], first->at[2]);
  mesh->repairs = describe_changes(raw, &mesh->pool);
  return pool_status(&mesh->pool);
}
