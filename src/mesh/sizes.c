/* How long edges may be, so that a field can follow each part of the shape, however small. */
#include "mesh/bisect.h"

/* The fewest edges along the side of a square with the area of a body, or of a driven group; and
 * across a loop of sharp edges, such as the mouth of a port. */
enum { BODY_EDGES = 12, GROUP_EDGES = 8, LOOP_EDGES = 8 };

/* The cosine between the normals at a sharp edge is below this: about 50 degrees. */
static const double SHARP = 0.65;

static void limit_by_areas(const Mesh *mesh, const bool *driven, double *size, Pool *pool) {
  double *body = pool_alloc(pool, mesh->body_count, sizeof *body);
  double *group = pool_alloc(pool, mesh->group_count, sizeof *group);
  if (!body || !group)
    return;
  for (Index t = 0; t < mesh->triangle_count; t++) {
    body[mesh->body[t]] += mesh_area(mesh, t);
    group[mesh->group[t]] += mesh_area(mesh, t);
  }
  for (Index t = 0; t < mesh->triangle_count; t++) {
    double limit = sqrt(body[mesh->body[t]]) / BODY_EDGES;
    if (driven[mesh->group[t]])
      limit = fmin(limit, sqrt(group[mesh->group[t]]) / GROUP_EDGES);
    for (int k = 0; k < 3; k++)
      size[mesh->triangles[t][k]] = fmin(size[mesh->triangles[t][k]], limit);
  }
}

static bool is_sharp(const Mesh *mesh, const Edges *edges, Index edge) {
  if (!edges_has_two_uses(edges, edge))
    return true;
  Index a = edges->first_use[edge] / 3, b = edges->next_use[edges->first_use[edge]] / 3;
  return vec3_dot(mesh_normal(mesh, a), mesh_normal(mesh, b)) <
         SHARP * 4 * mesh_area(mesh, a) * mesh_area(mesh, b);
}

/* Sharp edges that hang together. Those without a loop are only the roughness of a scan. */
typedef struct {
  Index edges, vertices;
  Vec3 sum;
  double radius;
} Crease;

static void limit_by_creases(const Mesh *mesh, const Edges *edges, double *size, Pool *pool) {
  Index *sets = sets_new(pool, mesh->vertex_count);
  Crease *creases = pool_alloc(pool, mesh->vertex_count, sizeof *creases);
  if (!sets || !creases)
    return;
  for (Index e = 0; e < edges->count; e++) {
    if (is_sharp(mesh, edges, e)) {
      sets_join(sets, edges->ends[e][0], edges->ends[e][1]);
      creases[edges->ends[e][0]].edges++;
    }
  }
  for (Index v = 0; v < mesh->vertex_count; v++) {
    Crease *crease = &creases[sets_find(sets, v)];
    crease->edges += crease == &creases[v] ? 0 : creases[v].edges;
    crease->vertices++;
    crease->sum = vec3_add(crease->sum, mesh->vertices[v]);
  }
  for (Index v = 0; v < mesh->vertex_count; v++) {
    Crease *crease = &creases[sets_find(sets, v)];
    Vec3 centre = vec3_scale(1.0 / crease->vertices, crease->sum);
    crease->radius = fmax(crease->radius, vec3_distance(centre, mesh->vertices[v]));
  }
  for (Index v = 0; v < mesh->vertex_count; v++) {
    const Crease *crease = &creases[sets_find(sets, v)];
    if (crease->edges >= crease->vertices)
      size[v] = fmin(size[v], 2 * crease->radius / LOOP_EDGES);
  }
}

double *compute_vertex_sizes(const Mesh *mesh, const Edges *edges, Sizing sizing, Pool *pool) {
  double *size = pool_alloc(pool, mesh->vertex_count, sizeof *size);
  if (pool->failed)
    return NULL;
  for (Index v = 0; v < mesh->vertex_count; v++)
    size[v] = sizing.longest;
  limit_by_areas(mesh, sizing.driven, size, pool);
  limit_by_creases(mesh, edges, size, pool);
  return pool->failed ? NULL : size;
}
