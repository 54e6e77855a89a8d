/* STL gives each triangle its own three points. Its normals are redundant, and often wrong. */
#include "mesh_io/readers.h"

#include <string.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, ATTRIBUTE_BYTES = 2 };

/* Equal points become one vertex at once: that is how the format joins triangles, not a repair. */
static Index read_corner(Scanner *scanner, RawMesh *raw, Table *vertex_table) {
  /* Adding zero turns -0 into 0. */
  union {
    Vec3 point;
    Key bits;
  } corner = {vec3_add(scan_point(scanner, FLOAT32), (Vec3){0})};
  Index *vertex = table_put(vertex_table, corner.bits);
  if (*vertex == NONE && !scanner->status) {
    *vertex = raw->vertex_count;
    scan_check(scanner, add_raw_vertex(raw, corner.point));
  }
  return *vertex;
}

static void read_corners(Scanner *scanner, RawMesh *raw, Table *vertex_table, Index group_set) {
  Index corner[3];
  for (int k = 0; k < 3; k++) {
    if (!scanner->binary)
      scan_expect(scanner, "vertex");
    corner[k] = read_corner(scanner, raw, vertex_table);
  }
  if (!scanner->status)
    scan_check(scanner, add_raw_triangle(raw, corner[0], corner[1], corner[2], group_set));
}

static void read_binary(Scanner *scanner, RawMesh *raw, Table *vertex_table) {
  scanner->at = scanner->start;
  scanner->binary = true;
  scan_skip_bytes(scanner, TITLE_BYTES);
  int64_t count =
      scan_check_count(scanner, scan_integer(scanner, UINT32), FACET_BYTES, "triangles");
  int64_t stored_count = (scanner->end - scanner->at) / FACET_BYTES;
  if (stored_count > count)
    scan_fail(scanner, "%lld triangles are announced but the file holds %lld", (long long)count,
              (long long)stored_count);
  Index group_set = intern_singleton_set(&raw->groups, (Text){0}, 1);
  for (int64_t i = 0; i < count && !scanner->status; i++) {
    scan_skip(scanner, FLOAT32, 3);
    read_corners(scanner, raw, vertex_table, group_set);
    scan_skip_bytes(scanner, ATTRIBUTE_BYTES);
  }
}

static void read_solid(Scanner *scanner, RawMesh *raw, Table *vertex_table, int64_t number) {
  Index group_set = intern_singleton_set(&raw->groups, scan_rest_of_line(scanner), number);
  Text word = scan_word(scanner);
  for (; text_equals(word, "facet"); word = scan_word(scanner)) {
    if (scan_accept(scanner, "normal"))
      scan_skip(scanner, FLOAT32, 3);
    scan_expect(scanner, "outer");
    scan_expect(scanner, "loop");
    read_corners(scanner, raw, vertex_table, group_set);
    scan_expect(scanner, "endloop");
    scan_expect(scanner, "endfacet");
  }
  if (!text_equals(word, "endsolid"))
    scan_unexpected(scanner, "facet or endsolid", word);
  scan_rest_of_line(scanner);
}

/* A binary file may begin with "solid" too, and a truncated one has the wrong size. But text has
 * no NUL, whereas the count of triangles or the first one's attribute practically always does. */
void read_stl(Scanner *scanner, RawMesh *raw) {
  SCOPED_POOL(scratch);
  Table vertex_table = {.pool = &scratch};
  size_t size = (size_t)(scanner->end - scanner->start);
  raw->single_precision = true;
  if (memchr(scanner->start, 0, MIN(size, HEADER_BYTES + FACET_BYTES)))
    read_binary(scanner, raw, &vertex_table);
  else
    for (int64_t number = 1; scan_accept(scanner, "solid"); number++)
      read_solid(scanner, raw, &vertex_table, number);
  Text rest = scanner->binary ? (Text){0} : scan_word(scanner);
  if (rest.length)
    scan_unexpected(scanner, "solid", rest);
  raw->pool->failed |= scratch.failed;
}
