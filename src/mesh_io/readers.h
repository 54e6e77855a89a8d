/* The readers of mesh files. */
#ifndef MESH_IO_READERS_H
#define MESH_IO_READERS_H

#include "mesh/raw_mesh.h"
#include "mesh_io/scanner.h"

/* Each reader adds all that its scanner holds to an empty raw mesh, or leaves a failure in the
 * scanner. None touches anything else, or trusts a number in the file. */
typedef void MeshReader(Scanner *scanner, RawMesh *raw);
MeshReader read_gmsh, read_stl, read_obj, read_ply;

/* ---- polygon.c: cuts polygons into triangles ---- */

/* Cutting takes a time that grows as the square of the number of corners. */
enum { MAX_CORNERS = 4096 };

/* `count` may exceed MAX_CORNERS, to be refused with its true value. */
typedef struct {
  int64_t count;
  Index corner[MAX_CORNERS];
} Polygon;

static inline void append_corner(Polygon *polygon, Index vertex) {
  if (polygon->count < MAX_CORNERS)
    polygon->corner[polygon->count] = vertex;
  polygon->count++;
}

/* Adds count - 2 triangles that face as the polygon does, and overwrites `corner`. The polygon need
 * not be convex or quite flat. One of fewer than three corners counts as a line. */
Status add_polygon(RawMesh *raw, int64_t count, Index *corner, Index group_set);

#endif
