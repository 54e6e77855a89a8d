/* Both shapes have their vertices on an integer lattice, and a formula gives each lattice point its
 * number. So threads fill the arrays independently, and nothing needs to be welded. */
#include "mesh/shapes.h"

#include "mesh/groups.h"

#include <stdlib.h>
#include <string.h>

/* ---- The sphere: the points with |x| + |y| + |z| = n, in rings from pole to pole ---- */

/* A ring lies `level` steps below the north pole and `radius` steps from the nearer pole. It has
 * 4 radius vertices, anticlockwise from the x axis, or one at a pole. */
static Index get_ring_radius(Index n, Index level) { return MIN(level, 2 * n - level); }

static Index get_ring_vertex(Index n, Index level, Index quadrant, Index step) {
  Index radius = get_ring_radius(n, level);
  Index last = 4 * n * n + 1;
  if (radius == 0)
    return level == 0 ? 0 : last;
  Index first = level <= n ? 1 + 2 * radius * (radius - 1) : last - 2 * radius * (radius + 1);
  return first + (quadrant * radius + step) % (4 * radius);
}

static void place_ring(Mesh *mesh, Index n, Index level) {
  Index radius = get_ring_radius(n, level);
  for (Index step = 0; step < MAX(radius, 1); step++) {
    Vec3 point = vec3_unit((Vec3){radius - step, step, n - level});
    for (Index quadrant = 0; quadrant < 4; quadrant++) {
      mesh->vertices[get_ring_vertex(n, level, quadrant, step)] = point;
      point = (Vec3){-point.y, point.x, point.z};
    }
  }
}

static void set_triangle(Mesh *mesh, Index t, Index a, Index b, Index c, bool reversed) {
  mesh->triangles[t][0] = a;
  mesh->triangles[t][1] = reversed ? c : b;
  mesh->triangles[t][2] = reversed ? b : c;
}

/* The 4 (2 radius + 1) triangles between the ring of that radius and the next larger one. */
static void join_rings(Mesh *mesh, Index n, Index radius, bool south) {
  Index small = south ? 2 * n - radius : radius;
  Index large = south ? small - 1 : small + 1;
  Index t = 4 * radius * radius + (south ? 4 * n * n : 0);
  for (Index quadrant = 0; quadrant < 4; quadrant++)
    for (Index step = 0; step <= radius; step++) {
      Index apex = get_ring_vertex(n, small, quadrant, step);
      Index ahead = get_ring_vertex(n, large, quadrant, step + 1);
      set_triangle(mesh, t++, apex, get_ring_vertex(n, large, quadrant, step), ahead, south);
      if (step < radius)
        set_triangle(mesh, t++, apex, ahead, get_ring_vertex(n, small, quadrant, step + 1), south);
    }
}

static void fill_sphere(Mesh *mesh, Index n) {
#pragma omp parallel for schedule(dynamic, 16)
  for (Index level = 0; level <= 2 * n; level++) {
    place_ring(mesh, n, level);
    if (level != n)
      join_rings(mesh, n, get_ring_radius(n, level), level > n);
  }
  mesh->box = (Box){{-1, -1, -1}, {1, 1, 1}};
}

/* ---- The cube: the surface of [0, n]^3; the bottom, the top, then the rings between them ---- */

/* The vertex (u, v) of the face normal to axis face / 2, at 0 or at n. */
static Index get_cube_vertex(Index n, int face, Index u, Index v, Vec3 *position) {
  Index point[3];
  point[face / 2] = face % 2 * n;
  point[(face / 2 + 1) % 3] = u;
  point[(face / 2 + 2) % 3] = v;
  Index x = point[0], y = point[1], z = point[2];
  *position = (Vec3){(double)x / n, (double)y / n, (double)z / n};
  Index lid = (n + 1) * (n + 1);
  if (z == 0 || z == n)
    return z / n * lid + y * (n + 1) + x;
  return 2 * lid + 4 * n * (z - 1) + (y == 0 || x == n ? x + y : 4 * n - x - y);
}

static void fill_cube(Mesh *mesh, Index n) {
  for (int face = 0; face < 6; face++)
#pragma omp parallel for
    for (Index u = 0; u <= n; u++)
      for (Index v = 0; v <= n; v++) {
        Vec3 position;
        Index a = get_cube_vertex(n, face, u, v, &position);
        mesh->vertices[a] = position;
        if (u == n || v == n)
          continue;
        Index b = get_cube_vertex(n, face, u + 1, v, &position);
        Index c = get_cube_vertex(n, face, u + 1, v + 1, &position);
        Index d = get_cube_vertex(n, face, u, v + 1, &position);
        Index t = 2 * ((face * n + u) * n + v);
        set_triangle(mesh, t, a, b, c, face % 2 == 0);
        set_triangle(mesh, t + 1, a, c, d, face % 2 == 0);
      }
  mesh->box = (Box){{0, 0, 0}, {1, 1, 1}};
}

/* ---- Names ---- */

typedef struct {
  const char *prefix;
  int triangles; /* for N = 1 */
  void (*fill)(Mesh *mesh, Index n);
} Shape;

static const Shape *find_shape(const char *name) {
  static const Shape shapes[] = {{"sphere:", 8, fill_sphere}, {"cube:", 12, fill_cube}};
  for (size_t i = 0; i < LENGTH(shapes); i++)
    if (strncasecmp(name, shapes[i].prefix, strlen(shapes[i].prefix)) == 0)
      return &shapes[i];
  return NULL;
}

bool shape_named(const char *name) { return find_shape(name) != NULL; }

Status shape_build(const char *name, int64_t max_triangles, Mesh *mesh) {
  const Shape *shape = find_shape(name);
  const char *digits = name + strlen(shape->prefix);
  double n = digits[strspn(digits, "0123456789")] ? 0 : strtod(digits, NULL);
  if (n < 1)
    return set_error(MINIBEM_BAD_INPUT, "N in %sN must be a whole number of at least 1, not '%s'",
                     shape->prefix, digits);
  Status status = mesh_check_size(shape->triangles * n * n, max_triangles);
  Index triangles = status ? 0 : (Index)(shape->triangles * n * n);
  if (status || (status = mesh_allocate(mesh, triangles / 2 + 2, triangles)))
    return status;
  mesh->body_count = 1;
  memset(mesh->closed, true, mesh->triangle_count);
  shape->fill(mesh, (Index)n);
  SCOPED_POOL(scratch);
  GroupTable groups = create_group_table(&scratch);
  intern_singleton_set(&groups, (Text){0}, 1); /* set 0, which every triangle has */
  return scratch.failed ? pool_status(&scratch) : build_groups(&groups, mesh);
}
