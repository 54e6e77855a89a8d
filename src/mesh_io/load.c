/* From a name to a mesh: chooses the shape or the reader, and applies the unit. */
#include "mesh_io/load.h"

#include "mesh/shapes.h"
#include "mesh_io/readers.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const char *extension, *first_word;
  MeshReader *read;
} Format;

static const Format *find_format(const char *name, Scanner scanner) {
  static const Format formats[] = {{".msh", "$MeshFormat", read_gmsh},
                                   {".stl", "solid", read_stl},
                                   {".obj", "v", read_obj},
                                   {".ply", "ply", read_ply}};
  const char *extension = strrchr(name, '.');
  for (size_t i = 0; i < LENGTH(formats) && extension; i++)
    if (strcasecmp(extension, formats[i].extension) == 0)
      return &formats[i];
  for (size_t i = 0; i < LENGTH(formats); i++)
    if (scan_accept(&scanner, formats[i].first_word))
      return &formats[i];
  return NULL;
}

Status mesh_parse(const char *name, const char *bytes, size_t size, double weld_tolerance,
                  int64_t max_triangles, Mesh *mesh) {
  *mesh = (Mesh){0};
  Scanner scanner = create_scanner((Text){bytes, size});
  if (scanner.at == scanner.end)
    return set_error(MINIBEM_BAD_INPUT, "the file is empty");
  if (size > 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
    return set_error(MINIBEM_BAD_INPUT, "the file is in UTF-16: save it as UTF-8 or ASCII");
  const Format *format = find_format(name, scanner);
  if (!format)
    return set_error(MINIBEM_BAD_INPUT,
                     "unknown format: expected a .msh (Gmsh), .stl, .obj or .ply file");
  SCOPED_POOL(pool);
  RawMesh raw = {&pool, .groups = create_group_table(&pool)};
  format->read(&scanner, &raw);
  /* If most numbers are short, they are exact. */
  raw.significant_digits = scanner.rounded_majority > 0 ? scanner.max_digits : 0;
  /* A table that could not grow makes a valid file look damaged. */
  Status status = pool.failed ? pool_status(&pool) : scanner.status;
  return status ? status : repair_mesh(&raw, weld_tolerance, max_triangles, mesh);
}

static Status parse_file(const char *name, double weld_tolerance, int64_t max_triangles,
                         Mesh *mesh) {
  struct stat info = {0};
  if (!stat(name, &info) && !S_ISREG(info.st_mode))
    return set_error(MINIBEM_BAD_INPUT, "not a regular file");
  int file = open(name, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return set_error(MINIBEM_BAD_INPUT, "cannot open: %s%s", strerror(errno),
                     strpbrk(name, "./") ? "" : " (the built-in shapes are sphere:N and cube:N)");
  size_t size = (size_t)info.st_size;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED)
    return set_error(errno == ENOMEM ? MINIBEM_NO_RESOURCES : MINIBEM_BAD_INPUT, "%s",
                     size ? strerror(errno) : "the file is empty");
  Status status = mesh_parse(name, bytes, size, weld_tolerance, max_triangles, mesh);
  munmap(bytes, size);
  return status;
}

static Status apply_unit(Mesh *mesh, double unit) {
  double size = unit * box_diameter(mesh->box);
  if (!(size >= MESH_SMALLEST && size <= MESH_LARGEST))
    return set_error(MINIBEM_BAD_INPUT, "a unit of %g m makes the mesh %g m across", unit, size);
#pragma omp parallel for
  for (Index v = 0; v < mesh->vertex_count; v++)
    mesh->vertices[v] = vec3_scale(unit, mesh->vertices[v]);
  for (Index i = 0; i < 3 * mesh->fault_count; i++)
    mesh->faults[i / 3].at[i % 3] *= unit;
  mesh->box = (Box){vec3_scale(unit, mesh->box.low), vec3_scale(unit, mesh->box.high)};
  return MINIBEM_OK;
}

Status mesh_load_with_options(const char *name, minibem_mesh_options options, int64_t max_triangles,
                              Mesh *mesh) {
  *mesh = (Mesh){.repairs = ""};
  if (options.has_weld_tolerance && !(options.weld_tolerance >= 0))
    return set_error(MINIBEM_BAD_INPUT, "weld_tolerance is %g m, and must be at least 0",
                     options.weld_tolerance);
  double weld_tolerance =
      options.has_weld_tolerance ? options.weld_tolerance / options.unit : AUTOMATIC_WELDING;
  /* Numbers and keywords are read in the C locale. uselocale affects the calling thread only. */
  locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!c_locale)
    return set_error(MINIBEM_NO_RESOURCES, "out of memory: cannot create the C locale");
  locale_t caller_locale = uselocale(c_locale);
  Status status = shape_named(name) ? shape_build(name, max_triangles, mesh)
                                    : parse_file(name, weld_tolerance, max_triangles, mesh);
  if (!status)
    status = apply_unit(mesh, options.unit);
  uselocale(caller_locale);
  freelocale(c_locale);
  return status ? set_error(status, "%s: %s", name, minibem_message()) : MINIBEM_OK;
}

Status mesh_load(const char *name, double unit, int64_t max_triangles, Mesh *mesh) {
  return mesh_load_with_options(name, (minibem_mesh_options){.unit = unit}, max_triangles, mesh);
}

Status mesh_from_arrays(MeshArrays arrays, int64_t max_triangles, Mesh *mesh) {
  *mesh = (Mesh){0};
  SCOPED_POOL(pool);
  RawMesh raw = {&pool, .groups = create_group_table(&pool)};
  Status status = mesh_check_size((double)arrays.triangle_count, max_triangles);
  for (int64_t v = 0; !status && v < arrays.vertex_count; v++) {
    Vec3 point = vec3_from(arrays.xyz + 3 * v);
    if (!isfinite(point.x + point.y + point.z))
      return set_error(MINIBEM_BAD_INPUT, "vertex %lld is not finite", (long long)v);
    status = add_raw_vertex(&raw, point);
  }
  for (int64_t t = 0; !status && t < arrays.triangle_count; t++) {
    const int32_t *corner = arrays.corners + 3 * t;
    for (int k = 0; k < 3; k++)
      if (corner[k] < 0 || corner[k] >= arrays.vertex_count)
        return set_error(MINIBEM_BAD_INPUT,
                         "triangle %lld has vertex %d, and they run from 0 to %lld", (long long)t,
                         corner[k], (long long)arrays.vertex_count - 1);
    Index group_set =
        intern_singleton_set(&raw.groups, (Text){0}, arrays.tags ? arrays.tags[t] : 1);
    status = add_raw_triangle(&raw, corner[0], corner[1], corner[2], group_set);
  }
  return status ? status : repair_mesh(&raw, AUTOMATIC_WELDING, max_triangles, mesh);
}
