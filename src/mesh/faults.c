/* Finds the faults of edges and vertices, which repairs cannot remove. */
#include "mesh/repair_steps.h"

void record_fault(Mesh *mesh, Table *known, Key key, minibem_fault_kind kind, Vec3 at, Index first,
                  Index second) {
  minibem_fault one = {
      kind, 1, {at.x, at.y, at.z}, .triangles = {MIN(first, second), MAX(first, second)}};
  Index *number = table_put(known, key);
  if (*number != NONE) {
    minibem_fault *earlier = &mesh->faults[*number];
    one.count = ++earlier->count;
    *earlier = compare_faults(&one, earlier) < 0 ? one : *earlier;
    return;
  }
  POOL_APPEND(&mesh->pool, mesh->faults, mesh->fault_count, one);
  *number = mesh->fault_count - 1;
}

/* The edges of one kind that hang together make one fault. */
static void find_lines(Mesh *mesh, const Edges *edges, minibem_fault_kind kind, Pool *scratch) {
  Index *lines = sets_new(scratch, mesh->vertex_count);
  Table known = {.pool = scratch};
  for (int pass = 0; lines && pass < 2; pass++)
    for (Index e = 0; e < edges->count; e++) {
      if (edges_has_two_uses(edges, e) || is_open_edge(edges, e) != (kind == MINIBEM_RIM))
        continue;
      Index t = edges->first_use[e] / 3;
      if (pass == 0)
        sets_join(lines, edges->ends[e][0], edges->ends[e][1]);
      else
        record_fault(mesh, &known, (Key){sets_find(lines, edges->ends[e][0]), 0, 0}, kind,
                     edges_middle(edges, mesh, e), t, t);
    }
}

/* A crack begins where two open edges of different triangles leave a vertex in one direction. It
 * joins their pieces. An edge is compared with a bounded number of others at its vertex, up to the
 * first match. */
static void find_cracks(Mesh *mesh, const Edges *edges, Index *pieces, Pool *scratch) {
  static const double PARALLEL_TOLERANCE = 1e-3;
  enum { MAX_COMPARISONS = 16 };
  Table known = {.pool = scratch};
  Index *last_use = create_index_map(scratch, mesh->vertex_count); /* of an open edge */
  Index(*previous_use)[2] = pool_alloc(scratch, edges->count, sizeof *previous_use);
  for (int64_t end = 0; !scratch->failed && end < (int64_t)2 * edges->count; end++) {
    Index edge = (Index)(end / 2), use = edges->first_use[edge], v = edges->ends[edge][end % 2];
    if (!is_open_edge(edges, edge))
      continue;
    Index other_use = previous_use[edge][end % 2] = last_use[v];
    last_use[v] = use;
    Vec3 a = vec3_sub(edges_middle(edges, mesh, edge), mesh->vertices[v]);
    for (int i = 0; i < MAX_COMPARISONS && other_use != NONE; i++) {
      Index other = edges->of_use[other_use];
      Vec3 b = vec3_sub(edges_middle(edges, mesh, other), mesh->vertices[v]);
      if (other_use / 3 != use / 3 &&
          vec3_norm(vec3_cross(a, b)) < PARALLEL_TOLERANCE * vec3_dot(a, b)) {
        record_fault(mesh, &known, (Key){v, 0, 0}, MINIBEM_CRACK, mesh->vertices[v], other_use / 3,
                     use / 3);
        sets_join(pieces, use / 3, other_use / 3);
        break;
      }
      other_use = previous_use[other][edges->ends[other][1] == v];
    }
  }
}

/* Edges and cracks connect the triangles of a piece. A vertex of two pieces is a pinch. */
static void find_pinches(Mesh *mesh, const Edges *edges, Index *pieces, Pool *scratch) {
  Index *first_triangle = create_index_map(scratch, mesh->vertex_count);
  Table known = {.pool = scratch};
  for (Index use = 0; use < 3 * mesh->triangle_count; use++)
    if (edges->next_use[use] != NONE)
      sets_join(pieces, use / 3, edges->next_use[use] / 3);
  for (Index use = 0; !scratch->failed && use < 3 * mesh->triangle_count; use++) {
    Index t = use / 3, v = mesh->triangles[t][use % 3];
    Index first = first_triangle[v] = first_triangle[v] == NONE ? t : first_triangle[v];
    if (sets_find(pieces, first) == sets_find(pieces, t))
      continue;
    Key key = {v, get_conductor(mesh, true, first) != get_conductor(mesh, true, t), 0};
    if (table_get(&known, key) == NONE)
      record_fault(mesh, &known, key, MINIBEM_PINCH, mesh->vertices[v], first, t);
  }
}

Status find_edge_faults(Mesh *mesh, const Edges *edges) {
  SCOPED_POOL(scratch);
  Index *pieces = sets_new(&scratch, mesh->triangle_count);
  if (!pieces)
    return pool_status(&scratch);
  find_lines(mesh, edges, MINIBEM_RIM, &scratch);
  find_lines(mesh, edges, MINIBEM_JUNCTION, &scratch);
  find_cracks(mesh, edges, pieces, &scratch);
  find_pinches(mesh, edges, pieces, &scratch);
  return pool_status(scratch.failed ? &scratch : &mesh->pool);
}
