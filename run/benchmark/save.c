/* usage: save sphere:N|cube:N FORMAT [X Y Z] >FILE
 * Writes a built-in shape, stretched by X, Y and Z, for the tests and benchmarks of the readers.
 * FORMAT is obj, ply, stl, msh2 or msh4, and all but the first may end in -binary. */
#include "mesh_io/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool binary;

/* Each prints one field: in text followed by a space, or in binary in native byte order. */
#define FIELD(name, type, format)                                                                  \
  static void name(type value) {                                                                   \
    if (binary)                                                                                    \
      fwrite_unlocked(&value, sizeof value, 1, stdout);                                            \
    else                                                                                           \
      printf(format " ", value);                                                                   \
  }
FIELD(write_byte, uint8_t, "%d")
FIELD(write_int, int32_t, "%d")
FIELD(write_size, size_t, "%zu")
FIELD(write_float, float, "%.9g")
FIELD(write_double, double, "%.17g")

static void write_text(const char *text) { fputs(binary ? "" : text, stdout); }

static void write_point(Vec3 point) {
  for (int axis = 0; axis < 3; axis++)
    write_double(vec3_axis(point, axis));
  write_text("\n");
}

static void write_corners(const Mesh *mesh, Index t, Index first) {
  for (int k = 0; k < 3; k++)
    write_int(first + mesh->triangles[t][k]);
  write_text("\n");
}

static void write_sizes(const size_t *sizes, int count) {
  for (int i = 0; i < count; i++)
    write_size(sizes[i]);
  write_text("\n");
}

static void save_obj(const Mesh *mesh) {
  for (Index v = 0; v < mesh->vertex_count; v++) {
    write_text("v ");
    write_point(mesh->vertices[v]);
  }
  for (Index t = 0; t < mesh->triangle_count; t++) {
    write_text("f ");
    write_corners(mesh, t, 1);
  }
}

static void save_ply(const Mesh *mesh) {
  printf("ply\nformat %s 1.0\nelement vertex %d\nproperty double x\nproperty double y\n"
         "property double z\nelement face %d\nproperty list uchar int vertex_indices\nend_header\n",
         binary ? "binary_little_endian" : "ascii", mesh->vertex_count, mesh->triangle_count);
  for (Index v = 0; v < mesh->vertex_count; v++)
    write_point(mesh->vertices[v]);
  for (Index t = 0; t < mesh->triangle_count; t++) {
    write_byte(3);
    write_corners(mesh, t, 0);
  }
}

static void save_stl(const Mesh *mesh) {
  printf(binary ? "%-80s" : "%s\n", "solid shape");
  if (binary)
    write_int(mesh->triangle_count);
  for (Index t = 0; t < mesh->triangle_count; t++) {
    for (int k = -1; k < 3; k++) {
      write_text(k < 0 ? "facet normal " : k == 0 ? "\nouter loop\nvertex " : "\nvertex ");
      for (int axis = 0; axis < 3; axis++)
        write_float(k < 0 ? 0 : (float)vec3_axis(mesh_corner(mesh, t, k), axis));
    }
    fwrite("\0", 1, binary ? 2 : 0, stdout);
    write_text("\nendloop\nendfacet\n");
  }
  write_text("endsolid shape\n");
}

static void begin_gmsh(const char *version) {
  printf("$MeshFormat\n%s %d 8\n", version, binary);
  if (binary)
    write_int(1);
  printf("%s$EndMeshFormat\n$Nodes\n", binary ? "\n" : "");
}

static void save_msh2(const Mesh *mesh) {
  begin_gmsh("2.2");
  printf("%d\n", mesh->vertex_count);
  for (Index v = 0; v < mesh->vertex_count; v++) {
    write_int(v + 1);
    write_point(mesh->vertices[v]);
  }
  printf("%s$EndNodes\n$Elements\n%d\n", binary ? "\n" : "", mesh->triangle_count);
  if (binary)
    fwrite((int32_t[]){2, mesh->triangle_count, 0}, sizeof(int32_t), 3, stdout);
  for (Index t = 0; t < mesh->triangle_count; t++) {
    write_int(t + 1);
    write_text("2 0 ");
    write_corners(mesh, t, 1);
  }
  printf("%s$EndElements\n", binary ? "\n" : "");
}

/* One block of `count` nodes or elements, on surface 1. */
static void begin_block(size_t count, int element_type) {
  write_sizes((size_t[]){1, count, 1, count}, 4);
  write_int(2);
  write_int(1);
  write_int(element_type);
  write_sizes(&count, 1);
}

static void save_msh4(const Mesh *mesh) {
  begin_gmsh("4.1");
  begin_block(mesh->vertex_count, 0);
  for (size_t tag = 1; tag <= (size_t)mesh->vertex_count; tag++)
    write_sizes(&tag, 1);
  for (Index v = 0; v < mesh->vertex_count; v++)
    write_point(mesh->vertices[v]);
  printf("%s$EndNodes\n$Elements\n", binary ? "\n" : "");
  begin_block(mesh->triangle_count, 2);
  for (Index t = 0; t < mesh->triangle_count; t++) {
    const Index *corner = mesh->triangles[t];
    write_sizes((size_t[]){t + 1, corner[0] + 1, corner[1] + 1, corner[2] + 1}, 4);
  }
  printf("%s$EndElements\n", binary ? "\n" : "");
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*save)(const Mesh *mesh);
  } formats[] = {{"obj", save_obj},
                 {"ply", save_ply},
                 {"stl", save_stl},
                 {"msh2", save_msh2},
                 {"msh4", save_msh4}};
  Mesh mesh = {0};
  int status = (count == 3 || count == 6) && !mesh_load(arguments[1], 1, MESH_LIMIT, &mesh) ? 1 : 2;
  for (int axis = 0; status == 1 && axis < count - 3; axis++)
    for (Index v = 0; v < mesh.vertex_count; v++)
      ((double *)&mesh.vertices[v])[axis] *= strtod(arguments[3 + axis], NULL);
  for (size_t f = 0; status == 1 && f < LENGTH(formats); f++) {
    if (strncmp(arguments[2], formats[f].name, strlen(formats[f].name)) != 0)
      continue;
    binary = strstr(arguments[2], "-binary");
    formats[f].save(&mesh);
    status = fflush(stdout) ? 3 : 0;
  }
  mesh_free(&mesh);
  return status;
}
