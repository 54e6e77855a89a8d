/* Turns Gmsh's elements of order 1 and 2 into triangles. */
#ifndef MESH_IO_ELEMENTS_H
#define MESH_IO_ELEMENTS_H

#include "mesh/raw_mesh.h"

enum { MAX_NODES = 27 };

typedef struct {
  int dimension, node_count;
  const struct ElementShape *shape; /* NULL for points and lines */
} ElementType;

/* The type with Gmsh's number `code`, or NULL. */
const ElementType *get_element_type(int64_t code);

/* The faces of the volume elements so far. Set `face_table.pool` before use. */
typedef struct {
  Table face_table;
  struct ElementFace *faces;
  Index face_count;
  int64_t element_count;
} Volume;

/* A surface element goes into the raw mesh, a volume element into `volume`; others are counted. */
Status add_element(RawMesh *raw, Volume *volume, const ElementType *type, const Index *node,
                   Index group_set);

/* If the raw mesh has no triangles, gives it the faces that belong to one volume element alone. */
Status add_volume_boundary(RawMesh *raw, Volume *volume);

#endif
