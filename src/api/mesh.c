#include "mesh_io/load.h"
#include "runtime/checksum.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

/* Every solve needs at least this much memory for each triangle, on every rank. */
enum { MIN_TRIANGLE_BYTES = 600 };

static uint64_t compute_checksum(const Mesh *mesh) {
  uint64_t sum = update_checksum(0, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
  sum = update_checksum(sum, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles);
  sum = update_checksum(sum, mesh->group, mesh->triangle_count * sizeof *mesh->group);
  sum = update_checksum(sum, mesh->group_conductor, mesh->group_count * sizeof(Index));
  for (Index i = 0; i < mesh->named_group_count; i++) {
    const minibem_named_group *named = &mesh->named_groups[i];
    sum = update_checksum(sum, named->name, strlen(named->name));
    sum = update_checksum(sum, &named->tag, sizeof named->tag);
    sum = update_checksum(sum, named->groups, named->group_count * sizeof *named->groups);
  }
  return sum;
}

/* Loads `name` or, if that is NULL, copies `arrays`. */
static Status create_mesh(MPI_Comm comm, const char *name, minibem_mesh_options options,
                          MeshArrays arrays, Mesh **mesh) {
  ParallelContext context;
  *mesh = NULL;
  Status status = create_context(&context, comm);
  if (status)
    return status;
  int64_t max_triangles =
      (int64_t)fmin(get_available_bytes(&context) / MIN_TRIANGLE_BYTES, 1 << 29);
  *mesh = calloc(1, sizeof **mesh);
  status = !*mesh ? set_error(MINIBEM_NO_RESOURCES, "out of memory")
           : name ? mesh_load_with_options(name, options, max_triangles, *mesh)
                  : mesh_from_arrays(arrays, max_triangles, *mesh);
  uint64_t checksum = *mesh && !status ? compute_checksum(*mesh) : 0;
  status = synchronize_status(context.comm, status);
  if (!status)
    status = compare_checksums(context.comm, checksum, "the mesh");
  free_context(&context);
  if (status) {
    minibem_mesh_free(*mesh);
    *mesh = NULL;
  }
  return status;
}

minibem_status minibem_mesh_load_with_options(MPI_Comm comm, const char *name,
                                              const minibem_mesh_options *options,
                                              minibem_mesh **mesh) {
  return create_mesh(comm, name, *options, (MeshArrays){0}, mesh);
}

minibem_status minibem_mesh_load(MPI_Comm comm, const char *name, double unit,
                                 minibem_mesh **mesh) {
  return minibem_mesh_load_with_options(comm, name, &(minibem_mesh_options){.unit = unit}, mesh);
}

minibem_status minibem_mesh_create(MPI_Comm comm, int64_t vertices, const double *xyz,
                                   int64_t triangles, const int32_t *corners, const int32_t *tags,
                                   minibem_mesh **mesh) {
  return create_mesh(comm, NULL, (minibem_mesh_options){0},
                     (MeshArrays){vertices, triangles, xyz, corners, tags}, mesh);
}

minibem_mesh_info minibem_mesh_describe(const minibem_mesh *mesh) {
  Box box = mesh->box;
  Index worst = mesh_worst_triangle(mesh);
  Vec3 at = mesh_centroid(mesh, worst);
  return (minibem_mesh_info){mesh->triangle_count,
                             mesh->vertex_count,
                             mesh->body_count,
                             mesh->group_count,
                             {box.low.x, box.low.y, box.low.z},
                             {box.high.x, box.high.y, box.high.z},
                             box_diameter(box),
                             mesh_longest_edge(mesh),
                             mesh_aspect(mesh, worst),
                             {at.x, at.y, at.z},
                             mesh->repairs,
                             (const double *)mesh->vertices,
                             *mesh->triangles,
                             mesh->group,
                             mesh->body,
                             mesh->group_names,
                             mesh->group_tags,
                             mesh->fault_count,
                             mesh->faults,
                             mesh->named_group_count,
                             mesh->named_groups,
                             {0}};
}

void minibem_mesh_free(minibem_mesh *mesh) {
  if (mesh)
    mesh_free(mesh);
  free(mesh);
}
