/* A mesh as a file gives it, in the file's unit. Readers fill it, and repairs work on it. */
#ifndef MESH_RAW_MESH_H
#define MESH_RAW_MESH_H

#include "mesh/groups.h"

#include <float.h>

/* The ways in which a mesh can differ from its file. */
typedef enum {
  IGNORED_LINES,
  IGNORED_VOLUMES,
  BOUNDED_VOLUMES,
  SPLIT_POLYGONS,
  SPLIT_SECOND_ORDER,
  WELDED_VERTICES,
  UNUSED_VERTICES,
  DEGENERATE_TRIANGLES,
  SPLIT_NEIGHBOURS,
  DUPLICATE_TRIANGLES,
  FLIPPED_TRIANGLES,
  CHANGE_KINDS
} Change;

typedef struct {
  Pool *pool; /* owns all that follows */
  Index vertex_count, triangle_count;
  Vec3 *vertices;
  Index (*triangles)[3];
  Index *group_sets; /* of each triangle, in `groups` */
  GroupTable groups;
  bool single_precision;  /* by the definition of the format, however many digits the file has */
  int significant_digits; /* to which the coordinates were rounded; 0 if they are exact */
  int64_t changes[CHANGE_KINDS];
  /* Set by repair_mesh: */
  Box box;       /* of the vertices in use */
  Index *bodies; /* disjoint sets of the vertices that triangles or welds connect */
} RawMesh;

Status add_raw_vertex(RawMesh *raw, Vec3 point);

/* The vertices a, b and c exist already. */
Status add_raw_triangle(RawMesh *raw, Index a, Index b, Index c, Index group_set);

/* A bound on the rounding errors of double-precision arithmetic on points in `box`. */
static inline double get_double_rounding(Box box) {
  return 4 * DBL_EPSILON * fmax(vec3_norm(box.low), vec3_norm(box.high));
}

#define AUTOMATIC_WELDING (-1.0)

/* Fills an empty mesh, with the invariants of mesh.h. It and `weld_tolerance`, which may be
 * AUTOMATIC_WELDING, are in the unit of `raw`, which is modified. */
Status repair_mesh(RawMesh *raw, double weld_tolerance, int64_t max_triangles, Mesh *mesh);

/* A phrase such as "welded 2 vertices, flipped 1 triangle", or "". */
char *describe_changes(const RawMesh *raw, Pool *pool);

#endif
