/* Wavefront OBJ: one statement a line. Normals and textures are ignored. */
#include "mesh_io/readers.h"

#include <ctype.h>
#include <string.h>

/* A corner is v, v/t, v//n or v/t/n. v counts from 1, or backward from the latest vertex. */
static Index read_corner(Scanner *scanner, const RawMesh *raw) {
  Text word = scan_word(scanner);
  const char *slash = memchr(word.start, '/', word.length);
  if (slash && slash > word.start)
    word.length = (size_t)(slash - word.start);
  int64_t number = scan_parse_integer(scanner, word);
  int64_t vertex = number < 0 ? raw->vertex_count + number : number - 1;
  if (vertex < 0 || vertex >= raw->vertex_count)
    scan_fail(scanner, "a face uses vertex %lld, but those before it are numbered 1 to %d",
              (long long)number, raw->vertex_count);
  return (Index)vertex;
}

static void read_face(Scanner *scanner, RawMesh *raw, Index group_set) {
  Polygon face;
  face.count = 0;
  while (scan_line_continues(scanner))
    append_corner(&face, read_corner(scanner, raw));
  if (face.count < 3)
    scan_fail(scanner, "a face has fewer than three corners: the file is truncated or damaged");
  if (!scanner->status)
    scan_check(scanner, add_polygon(raw, face.count, face.corner, group_set));
}

/* Statements that are not known are skipped, but a damaged vertex or face must not be. */
static bool is_keyword(Text word) {
  for (size_t i = 0; i < word.length; i++) {
    int c = (unsigned char)word.start[i];
    if (!isalpha(c) && c != '_' && !(isdigit(c) && i > 1))
      return false;
  }
  return true;
}

static Text read_name(Scanner *scanner) {
  scan_line_continues(scanner); /* skips a comment */
  return scan_rest_of_line(scanner);
}

/* The whole line names a group. In a `g` statement, so does each of several words. */
static Index read_group_set(Scanner *scanner, GroupTable *groups, bool has_words) {
  Text name = read_name(scanner);
  Scanner words = create_scanner(name);
  Index set = NONE;
  for (Text word = scan_word(&words); has_words && word.length && word.length < name.length;
       word = scan_word(&words))
    set = add_to_set(groups, set, intern_named_group(groups, word, 0), SECONDARY);
  return add_to_set(groups, set, intern_named_group(groups, name, 1), PRIMARY);
}

/* The set of the faces in `set` with that material. In the default group, it is the conductor. */
static Index add_material(GroupTable *groups, Index set, Text material) {
  if (!material.length)
    return set;
  Index group = intern_named_group(groups, material, 0);
  if (set != intern_singleton_set(groups, (Text){0}, 1))
    return add_to_set(groups, set, group, SECONDARY);
  set = add_to_set(groups, NONE, intern_named_group(groups, (Text){0}, 1), SECONDARY);
  return add_to_set(groups, set, group, PRIMARY);
}

void read_obj(Scanner *scanner, RawMesh *raw) {
  Index named_set = intern_singleton_set(&raw->groups, (Text){0}, 1), group_set = named_set;
  Text material = {0};
  for (Text word = scan_word(scanner); word.length; word = scan_word(scanner)) {
    if (text_equals(word, "v")) {
      scan_check(scanner, add_raw_vertex(raw, scan_point(scanner, FLOAT64)));
    } else if (text_equals(word, "f") || text_equals(word, "fo")) {
      read_face(scanner, raw, group_set);
    } else if (text_equals(word, "g") || text_equals(word, "o")) {
      named_set = read_group_set(scanner, &raw->groups, text_equals(word, "g"));
      group_set = add_material(&raw->groups, named_set, material);
    } else if (text_equals(word, "usemtl")) {
      material = read_name(scanner);
      group_set = add_material(&raw->groups, named_set, material);
    } else if (text_equals(word, "p") || text_equals(word, "l") || text_equals(word, "curv")) {
      raw->changes[IGNORED_LINES]++;
    } else if (text_equals(word, "surf")) {
      scan_fail(scanner, "free-form surfaces are not supported: export polygons");
    } else if (!is_keyword(word)) {
      scan_unexpected(scanner, "a statement such as v or f", word);
    }
    while (scan_line_continues(scanner))
      scan_word(scanner);
  }
}
