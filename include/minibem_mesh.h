/* Surface meshes. minibem.h includes this file, and states the calling conventions. */
#ifndef MINIBEM_MESH_H
#define MINIBEM_MESH_H

#include "minibem_status.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct minibem_mesh minibem_mesh;

typedef enum {
  MINIBEM_RIM,      /* a chain of open edges: around a hole, or a screen */
  MINIBEM_JUNCTION, /* a chain of non-manifold edges, each of three or more triangles */
  MINIBEM_PINCH,    /* a vertex that is all that joins two pieces */
  MINIBEM_CONTACT,  /* triangles of two bodies, or of one, that cross or touch */
  MINIBEM_CRACK     /* open edges that run along each other: a hairline gap, or a T-junction */
} minibem_fault_kind;

/* What repairs cannot mend. Whether it matters depends on the problem. */
typedef struct {
  minibem_fault_kind kind;
  int64_t count; /* of its edges, or of its pairs of triangles */
  double at[3];
  int32_t triangles[2]; /* that meet there */
  int64_t reserved[2];  /* zero, here and below: later versions take new members from it */
} minibem_fault;

/* A wavelength is resolved if it spans this many of the longest edges. */
enum { MINIBEM_EDGES_PER_WAVELENGTH = 6 };

/* A group as the file names it. These may overlap. */
typedef struct {
  const char *name;
  int64_t tag; /* -1 if it has only a name */
  int64_t group_count;
  const int32_t
      *groups; /* it is the union of these groups of minibem_mesh_info, in ascending order */
  int64_t reserved[4];
} minibem_named_group;

/* The mesh owns the arrays. Its groups partition the triangles: there is one for each distinct set
 * of named groups to which a triangle belongs. Without overlaps they equal the named groups. */
typedef struct {
  int64_t triangles, vertices, bodies, groups;
  double low[3], high[3], size; /* the bounding box, and its diagonal */
  double longest_edge;
  double worst_aspect, worst_at[3]; /* a triangle's length over its height, and its centroid */
  const char *repairs;              /* what was changed on reading, or "" */
  const double *xyz;                /* [vertex][3] */
  const int32_t *corners;           /* [triangle][3] */
  const int32_t *group, *body;      /* of each triangle */
  char *const *group_names;
  const int64_t *group_tags; /* -1 for a group that has only a name */
  int64_t fault_count;
  const minibem_fault *faults; /* by kind */
  int64_t named_group_count;
  const minibem_named_group *named_groups;
  int64_t reserved[16];
} minibem_mesh_info;

/* Initialize it to zero, and then set `unit`. */
typedef struct {
  double unit;             /* the length of the file's unit, in metres */
  bool has_weld_tolerance; /* otherwise the distance is automatic */
  double weld_tolerance;   /* all vertices within this distance, in metres, are welded */
  int64_t reserved[8];
} minibem_mesh_options;

/* `name` is a file, "sphere:N" or "cube:N". `unit` is the length of its unit in metres. */
minibem_status minibem_mesh_load(MPI_Comm comm, const char *name, double unit, minibem_mesh **mesh);

minibem_status minibem_mesh_load_with_options(MPI_Comm comm, const char *name,
                                              const minibem_mesh_options *options,
                                              minibem_mesh **mesh);

/* Copies a mesh in metres, and repairs it as it would a file's. `corners` count from 0. `tags` has
 * the group of each triangle, or is NULL. Repairs may renumber: see minibem_mesh_describe. */
minibem_status minibem_mesh_create(MPI_Comm comm, int64_t vertices, const double *xyz,
                                   int64_t triangles, const int32_t *corners, const int32_t *tags,
                                   minibem_mesh **mesh);

minibem_mesh_info minibem_mesh_describe(const minibem_mesh *mesh);
void minibem_mesh_free(minibem_mesh *mesh);

#ifdef __cplusplus
}
#endif

#endif
