/* The steps that repair_mesh calls. */
#ifndef MESH_REPAIR_STEPS_H
#define MESH_REPAIR_STEPS_H

#include "mesh/edges.h"
#include "mesh/raw_mesh.h"

/* For sorting indices by `key`, with qsort and compare_sort_items. */
typedef struct {
  double key;
  Index index;
} SortItem;

static inline int compare_sort_items(const void *first, const void *second) {
  const SortItem *a = first, *b = second;
  return a->key != b->key ? 2 * (a->key > b->key) - 1 : a->index - b->index;
}

/* ---- weld.c: each function needs raw->box and raw->bodies, and updates the latter ---- */

/* Welds all vertices within `distance`, or within double-precision rounding if that is larger. */
Status weld_within_distance(RawMesh *raw, double distance);

/* Welds the ends of each edge that is shorter than its body's resolution or than rounding. */
Status collapse_short_edges(RawMesh *raw);

/* Welds the vertices of open edges across seams. `raw` has no duplicate triangles. */
Status weld_seams(RawMesh *raw);

/* For each vertex, the length that counts as zero in its body. NULL if the pool has failed. */
double *compute_resolutions(const RawMesh *raw, Pool *pool);

/* For each axis, the rounding error of the file's number format at the coordinates in `box`. */
Vec3 get_format_rounding(const RawMesh *raw, Box box);

/* ---- orient.c ---- */

/* Sets `closed`, and turns those triangles away from their solid, which in a cavity is inward.
 * Every other sheet is made to agree with the majority of its triangles. Adds to `flipped`,
 * and outdates the uses of `edges`. */
Status orient(Mesh *mesh, const Edges *edges, int64_t *flipped);

/* ---- faults.c and contacts.c: each search appends to the mesh's faults ---- */

/* Rims, junctions, pinches and cracks. */
Status find_edge_faults(Mesh *mesh, const Edges *edges);

/* Triangles without a common vertex that cross, or touch within the precision of `raw`. */
Status find_contacts(Mesh *mesh, const RawMesh *raw);

/* For qsort: by kind, and then by triangles. */
static inline int compare_faults(const void *first, const void *second) {
  const minibem_fault *a = first, *b = second;
  return a->kind != b->kind                   ? (int)a->kind - (int)b->kind
         : a->triangles[0] != b->triangles[0] ? a->triangles[0] - b->triangles[0]
                                              : a->triangles[1] - b->triangles[1];
}

/* Counts one more case of the fault that `key` stands for in `known`. Of all its cases, that of the
 * lowest triangles gives the place. */
void record_fault(Mesh *mesh, Table *known, Key key, minibem_fault_kind kind, Vec3 at, Index first,
                  Index second);

#endif
