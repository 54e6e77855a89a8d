/* A surface of flat triangles, in metres. */
#ifndef MESH_MESH_H
#define MESH_MESH_H

#include "base/pool.h"
#include "base/vec3.h"

typedef struct minibem_mesh Mesh;

/* Of triangles, and of the vertices in a file: an Index can then number the triangles' corners. */
enum { MESH_LIMIT = 500000000 };

/* The range of a mesh's diagonal, in which products of several lengths stay finite. */
#define MESH_SMALLEST 1e-30
#define MESH_LARGEST 1e30

/* Every vertex is finite and used, no two coincide, and every triangle has an area. Bodies
 * (connected pieces), groups and conductors are numbered in the order of their first triangles.
 * The groups partition the triangles; the named groups, which a file may overlap, are unions of
 * them. */
struct minibem_mesh {
  Pool pool; /* owns all that follows, but a refined mesh borrows the groups of its original */
  Index vertex_count, triangle_count, body_count, group_count;
  Vec3 *vertices;
  Index (*triangles)[3];
  Index *body, *group; /* of each triangle */
  bool *closed;       /* of each triangle: it parts a solid from the outer medium, which it faces */
  char **group_names; /* valid UTF-8; a group without a name is called by its tag */
  int64_t *group_tags; /* -1 for a group that has only a name */
  Index named_group_count;
  const minibem_named_group *named_groups;
  /* For minibem_problem.conductors_by_group: the named groups that are conductors. */
  Index conductor_count, *group_conductor; /* of each group */
  const char **conductor_names;
  const char *conductor_error; /* why the groups cannot be conductors, or NULL */
  Box box;
  const char *repairs; /* what was changed on reading, or "" */
  Index fault_count;   /* as found on reading; refinement does not carry them over */
  minibem_fault *faults;
};

/* Sets the counts, and allocates the zeroed arrays of the vertices and triangles. */
Status mesh_allocate(Mesh *mesh, Index vertices, Index triangles);

void mesh_free(Mesh *mesh);

/* MINIBEM_NO_RESOURCES if `triangles` exceeds `max_triangles` or MESH_LIMIT. */
Status mesh_check_size(double triangles, int64_t max_triangles);

double mesh_longest_edge(const Mesh *mesh);

/* The first of the triangles with the largest mesh_aspect. */
Index mesh_worst_triangle(const Mesh *mesh);

/* A sort key for points. Its direction, shorter than 1, is normal to no plane of a regular grid. */
static inline double project_obliquely(Vec3 point) {
  return vec3_dot(point, (Vec3){0.3183098861837907, 0.4342944819032518, 0.7071067811865476});
}

static inline Index get_conductor(const Mesh *mesh, bool by_group, Index triangle) {
  return by_group ? mesh->group_conductor[mesh->group[triangle]] : mesh->body[triangle];
}

static inline Vec3 mesh_corner(const Mesh *mesh, Index triangle, int corner) {
  return mesh->vertices[mesh->triangles[triangle][corner]];
}

/* The vector from a corner to the next. */
static inline Vec3 mesh_side(const Mesh *mesh, Index triangle, int corner) {
  return vec3_sub(mesh_corner(mesh, triangle, (corner + 1) % 3),
                  mesh_corner(mesh, triangle, corner));
}

static inline Vec3 mesh_centroid(const Mesh *mesh, Index triangle) {
  Vec3 middle = vec3_between(mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1), 0.5);
  return vec3_between(middle, mesh_corner(mesh, triangle, 2), 1.0 / 3);
}

static inline Box mesh_box(const Mesh *mesh, Index triangle) {
  Box box = {mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 0)};
  return box_with(box_with(box, mesh_corner(mesh, triangle, 1)), mesh_corner(mesh, triangle, 2));
}

/* Its length is twice the area. */
static inline Vec3 mesh_normal(const Mesh *mesh, Index triangle) {
  return vec3_cross(mesh_side(mesh, triangle, 0), mesh_side(mesh, triangle, 1));
}

static inline double mesh_area(const Mesh *mesh, Index triangle) {
  return vec3_norm(mesh_normal(mesh, triangle)) / 2;
}

static inline double mesh_longest_side(const Mesh *mesh, Index triangle) {
  double square = 0;
  for (int k = 0; k < 3; k++) {
    Vec3 side = mesh_side(mesh, triangle, k);
    square = MAX(square, vec3_dot(side, side));
  }
  return sqrt(square);
}

/* The longest side over the height on it. */
static inline double mesh_aspect(const Mesh *mesh, Index triangle) {
  double side = mesh_longest_side(mesh, triangle);
  return side * side / (2 * mesh_area(mesh, triangle));
}

#endif
