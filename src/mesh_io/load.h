/* Creates a repaired mesh. One of more than `max_triangles` is refused with MINIBEM_NO_RESOURCES, a
 * shape before it is built. Call mesh_free after any status. */
#ifndef MESH_IO_LOAD_H
#define MESH_IO_LOAD_H

#include "mesh/mesh.h"

/* Reads a file, or builds "sphere:N" or "cube:N". `unit` is in metres. */
Status mesh_load(const char *name, double unit, int64_t max_triangles, Mesh *mesh);
Status mesh_load_with_options(const char *name, minibem_mesh_options options, int64_t max_triangles,
                              Mesh *mesh);

/* From a file's bytes, in the file's unit. `name` only tells the format. A negative
 * `weld_tolerance` selects the automatic rules. */
Status mesh_parse(const char *name, const char *bytes, size_t size, double weld_tolerance,
                  int64_t max_triangles, Mesh *mesh);

typedef struct {
  int64_t vertex_count, triangle_count;
  const double *xyz;
  const int32_t *corners, *tags; /* the tags may be NULL */
} MeshArrays;

Status mesh_from_arrays(MeshArrays arrays, int64_t max_triangles, Mesh *mesh);

#endif
