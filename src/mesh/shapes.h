/* The built-in shapes, "sphere:N" and "cube:N". */
#ifndef MESH_SHAPES_H
#define MESH_SHAPES_H

#include "mesh/mesh.h"

/* Whether `name` begins like a shape's, whatever follows the colon. */
bool shape_named(const char *name);

/* Fills an empty mesh with one closed body that faces outward. */
Status shape_build(const char *name, int64_t max_triangles, Mesh *mesh);

#endif
