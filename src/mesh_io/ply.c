/* PLY: a header declares elements and their properties, and the data follow in that order. */
#include "mesh_io/readers.h"

enum { MAX_ELEMENTS = 32, MAX_PROPERTIES = 128 };

typedef enum { X, Y, Z, CORNERS, UNUSED } Role;

typedef struct {
  Role role;
  bool list;
  Field length, value;
} Property;

typedef struct {
  Text name;
  int64_t count;
  int property_count;
  bool has_role[UNUSED + 1];
  Property properties[MAX_PROPERTIES];
} Element;

typedef struct {
  bool binary;
  int element_count;
  Element elements[MAX_ELEMENTS];
} Header;

/* ---- The header ---- */

static Field read_type(Scanner *scanner) {
  static const char *const names[][2] = {
      [INT8] = {"char", "int8"},        [UINT8] = {"uchar", "uint8"},
      [INT16] = {"short", "int16"},     [UINT16] = {"ushort", "uint16"},
      [INT32] = {"int", "int32"},       [UINT32] = {"uint", "uint32"},
      [INT64] = {"int64", "uint64"},    [FLOAT32] = {"float", "float32"},
      [FLOAT64] = {"double", "float64"}};
  Text word = scan_word(scanner);
  for (Field field = INT8; field <= FLOAT64; field++)
    if (text_equals(word, names[field][0]) || text_equals(word, names[field][1]))
      return field;
  scan_unexpected(scanner, "a type such as float", word);
  return INT8;
}

static Property read_property(Scanner *scanner) {
  Property property = {.role = UNUSED, .list = scan_accept(scanner, "list")};
  if (property.list)
    property.length = read_type(scanner);
  property.value = read_type(scanner);
  Text name = scan_word(scanner);
  if (!property.list)
    property.role = text_equals(name, "x")   ? X
                    : text_equals(name, "y") ? Y
                    : text_equals(name, "z") ? Z
                                             : UNUSED;
  else if (text_equals(name, "vertex_indices") || text_equals(name, "vertex_index"))
    property.role = CORNERS;
  if (property.length >= FLOAT32 || (property.role == CORNERS && property.value >= FLOAT32))
    scan_fail(scanner, "the list '%.*s' needs an integer type", QUOTED(name));
  return property;
}

static void read_format(Scanner *scanner, Header *header) {
  Text word = scan_word(scanner);
  scanner->big_endian = text_equals(word, "binary_big_endian");
  header->binary = scanner->big_endian || text_equals(word, "binary_little_endian");
  if (!header->binary && !text_equals(word, "ascii"))
    scan_unexpected(scanner, "ascii, binary_little_endian or binary_big_endian", word);
}

static void read_header(Scanner *scanner, Header *header) {
  scan_expect(scanner, "ply");
  Element *element = NULL;
  while (!scanner->status && !scan_accept(scanner, "end_header")) {
    Text word = scan_word(scanner);
    if (text_equals(word, "format")) {
      read_format(scanner, header);
    } else if (text_equals(word, "element") && header->element_count < MAX_ELEMENTS) {
      element = &header->elements[header->element_count++];
      element->name = scan_word(scanner);
      element->count = scan_integer(scanner, INT64);
    } else if (text_equals(word, "property") && element &&
               element->property_count < MAX_PROPERTIES) {
      Property property = element->properties[element->property_count++] = read_property(scanner);
      element->has_role[property.role] = true;
    } else if (element && (text_equals(word, "element") || text_equals(word, "property"))) {
      scan_fail(scanner, "more than %d elements, or more than %d properties in one", MAX_ELEMENTS,
                MAX_PROPERTIES);
    } else if (!text_equals(word, "comment") && !text_equals(word, "obj_info")) {
      scan_unexpected(scanner, "element or end_header", word);
    }
    scan_rest_of_line(scanner);
  }
  if (header->binary)
    scan_begin_binary(scanner);
}

/* ---- The data ---- */

static void read_face(Scanner *scanner, RawMesh *raw, int64_t corners, Field field,
                      Index group_set) {
  Polygon face;
  face.count = 0;
  while (face.count < corners && !scanner->status) {
    int64_t vertex = scan_integer(scanner, field);
    if (vertex < 0 || vertex >= raw->vertex_count)
      scan_fail(scanner, "a face uses vertex %lld, but those before it are numbered 0 to %d",
                (long long)vertex, raw->vertex_count - 1);
    append_corner(&face, (Index)vertex);
  }
  if (!scanner->status)
    scan_check(scanner, add_polygon(raw, face.count, face.corner, group_set));
}

static void read_element(Scanner *scanner, RawMesh *raw, const Element *element) {
  bool vertices = text_equals(element->name, "vertex"), faces = text_equals(element->name, "face");
  if (vertices && !(element->has_role[X] && element->has_role[Y] && element->has_role[Z]))
    scan_fail(scanner, "the vertices lack the property x, y or z");
  if (faces && element->count && !element->has_role[CORNERS])
    scan_fail(scanner, "the faces lack the list vertex_indices");
  if (text_equals(element->name, "tristrips") && element->count)
    scan_fail(scanner, "triangle strips are not supported: export faces");
  if (!element->property_count)
    return;
  int64_t count = scan_check_count(scanner, element->count, element->property_count,
                                   vertices ? "vertices"
                                   : faces  ? "faces"
                                            : "elements");
  if (text_equals(element->name, "edge"))
    raw->changes[IGNORED_LINES] += count;

  Index group_set = intern_singleton_set(&raw->groups, (Text){0}, 1);
  for (int64_t i = 0; i < count && !scanner->status; i++) {
    double xyz[3] = {0};
    for (int p = 0; p < element->property_count; p++) {
      Property property = element->properties[p];
      int64_t length = property.list ? scan_integer(scanner, property.length) : 1;
      if (vertices && property.role <= Z)
        xyz[property.role] = scan_real(scanner, property.value);
      else if (faces && property.role == CORNERS)
        read_face(scanner, raw, scan_check_count(scanner, length, 1, "corners"), property.value,
                  group_set);
      else
        scan_skip(scanner, property.value, length);
    }
    if (vertices && !scanner->status)
      scan_check(scanner, add_raw_vertex(raw, vec3_from(xyz)));
  }
}

void read_ply(Scanner *scanner, RawMesh *raw) {
  Header header = {0};
  read_header(scanner, &header);
  for (int e = 0; e < header.element_count; e++)
    read_element(scanner, raw, &header.elements[e]);
  if (scan_word(scanner).length)
    scan_fail(scanner, "the file holds more data than its header announces");
}
