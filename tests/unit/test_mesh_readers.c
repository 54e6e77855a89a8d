/* Every format holds the same tetrahedron: as it should be, retyped, truncated and damaged. */
#include "test_mesh.h"

#include <ctype.h>

static const double POINTS[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, -3}};
static const int FACES[4][3] = {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};

static void assert_tetrahedron(Mesh mesh) {
  assert_string_equal(mesh.repairs, "");
  assert_mesh(&mesh, 4, 1, 9, 1);
}

/* ---- Writers ---- */

typedef enum { TEXT, LITTLE, BIG } Encoding;

/* One line of numbers. `types` has b, i or l for an integer of 1, 4 or 8 bytes, and f or d. */
static void put_row(File *file, Encoding encoding, const char *types, const double *values) {
  for (; *types; types++, values++) {
    union {
      double wide;
      float narrow;
      uint32_t bits32;
      uint64_t bits64;
    } pun = {*values};
    if (*types == 'f')
      pun.narrow = (float)*values;
    uint64_t bits = *types == 'd'   ? pun.bits64
                    : *types == 'f' ? pun.bits32
                                    : (uint64_t)(int64_t)*values;
    int bytes = *types == 'b' ? 1 : strchr("if", *types) ? 4 : 8;
    for (int i = 0; i < bytes && encoding != TEXT; i++)
      put(file, "%c", (unsigned char)(bits >> 8 * (encoding == BIG ? bytes - 1 - i : i)));
    if (encoding == TEXT)
      put(file, "%g%s", *values, types[1] ? " " : "\n");
  }
}

#define ROW(types, ...) put_row(file, encoding, types, (const double[]){__VA_ARGS__})

/* Node tags have gaps, and descend. */
static double tag(int vertex) { return 900 - 7 * vertex; }

static void begin_gmsh(File *file, Encoding encoding, const char *version) {
  put(file, "$MeshFormat\n%s %d 8\n", version, encoding != TEXT);
  if (encoding != TEXT)
    ROW("i", 1);
  put(file, "\n$EndMeshFormat\n$PhysicalNames\n2\n3 5 \"solid\"\n2 5 \"the #1 base\"\n"
            "$EndPhysicalNames\n$Comments\n$Nodes\n$EndComments\n");
}

static void write_gmsh_2(File *file, Encoding encoding) {
  begin_gmsh(file, encoding, "2.2");
  put(file, "$Nodes\n4\n");
  for (int v = 0; v < 4; v++)
    ROW("iddd", tag(v), POINTS[v][0], POINTS[v][1], POINTS[v][2]);
  put(file, "\n$EndNodes\n$Elements\n4\n");
  if (encoding != TEXT)
    ROW("iii", 2, 4, 2);
  for (int t = 0; t < 4; t++) {
    ROW(encoding == TEXT ? "iii" : "i", t + 1, 2, 2);
    ROW("iiiii", t ? 3 : 5, 1, tag(FACES[t][0]), tag(FACES[t][1]), tag(FACES[t][2]));
  }
  put(file, "\n$EndElements\n");
}

static void write_gmsh_4(File *file, Encoding encoding) {
  begin_gmsh(file, encoding, "4.1");
  put(file, "$Entities\n");
  ROW("llll", 1, 0, 2, 0);
  ROW("idddl", 1, 0, 0, 0, 0);
  ROW("iddddddlili", 1, 0, 0, 0, 1, 2, 0, 1, -5, 1, -1);
  ROW("iddddddlil", 2, 0, 0, -3, 1, 2, 0, 1, 3, 0);
  put(file, "\n$EndEntities\n$Nodes\n");
  ROW("llll", 1, 4, tag(3), tag(0));
  ROW("iiil", 2, 1, 1, 4);
  ROW("llll", tag(0), tag(1), tag(2), tag(3));
  for (int v = 0; v < 4; v++)
    ROW("ddddd", POINTS[v][0], POINTS[v][1], POINTS[v][2], 0.5, 0.5);
  put(file, "\n$EndNodes\n$Elements\n");
  ROW("llll", 2, 4, 1, 4);
  for (int t = 0; t < 4; t++) {
    if (t < 2)
      ROW("iiil", 2, t + 1, 2, t ? 3 : 1);
    ROW("llll", t + 1, tag(FACES[t][0]), tag(FACES[t][1]), tag(FACES[t][2]));
  }
  put(file, "\n$EndElements\n");
}

static void write_stl(File *file, Encoding encoding) {
  put(file, "%-79s\n", "solid even if binary");
  if (encoding != TEXT)
    ROW("i", 4);
  for (int t = 0; t < 4; t++) {
    put(file, "%s", encoding == TEXT ? "facet normal " : "");
    ROW("fff", NAN, 0, 0);
    put(file, "%s", encoding == TEXT ? "outer loop\n" : "");
    for (int k = 0; k < 3; k++) {
      put(file, "%s", encoding == TEXT ? "vertex " : "");
      put_row(file, encoding, "fff", POINTS[FACES[t][k]]);
    }
    if (encoding == TEXT)
      put(file, "endloop\nendfacet\n");
    else
      ROW("bb", 0, 0);
  }
  put(file, "%s", encoding == TEXT ? "endsolid\n" : "");
}

static void write_ply(File *file, Encoding encoding) {
  static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
  put(file,
      "ply\nformat %s 1.0\ncomment end_header\nelement vertex 4\nproperty int z\n"
      "property uchar red\nproperty float32 x\nproperty double y\nelement face 4\n"
      "property list uchar float texcoord\nproperty list uint8 int vertex_indices\nend_header\n",
      formats[encoding]);
  for (int v = 0; v < 4; v++)
    ROW("ibfd", POINTS[v][2], 255, POINTS[v][0], POINTS[v][1]);
  for (int t = 0; t < 4; t++)
    ROW("bffbiii", 2, 0.5, 0.5, 3, FACES[t][0], FACES[t][1], FACES[t][2]);
}

static void write_obj(File *file, Encoding encoding) {
  (void)encoding;
  put(file, "mtllib a.mtl\nv 0 0 0\nv 1 0 0 1\nv 0 +2. 0 # comment\nv 0 0 -0.3D1\nvn 0 0 1\n"
            "f 1 2 3\nf 1/1 4/1 2/1\ns off\nf 1//1 3//1 4//1\nf -3/1/1 -1/1/1 -2/1/1\n");
}

static const struct {
  const char *name;
  void (*write)(File *file, Encoding encoding);
  Encoding last;
} FORMATS[] = {{"a.msh", write_gmsh_2, BIG},
               {"a.MSH", write_gmsh_4, BIG},
               {"a.STL", write_stl, LITTLE},
               {"a.ply", write_ply, BIG},
               {"a.obj", write_obj, TEXT}};

/* ---- Tests ---- */

static void every_format_gives_the_tetrahedron(void **state) {
  (void)state;
  for (size_t f = 0; f < LENGTH(FORMATS); f++)
    for (Encoding encoding = TEXT; encoding <= FORMATS[f].last; encoding++) {
      File file = {0};
      FORMATS[f].write(&file, encoding);
      Mesh mesh = parsed(FORMATS[f].name, file.bytes, file.size);
      if (f < 2) {
        assert_int_equal(mesh.group_count, 2);
        assert_string_equal(mesh.group_names[mesh.group[0]], "the #1 base");
        assert_string_equal(mesh.group_names[mesh.group[3]], "3");
      }
      assert_tetrahedron(mesh);
      if (FORMATS[f].write != write_obj)
        assert_tetrahedron(parsed("no extension", file.bytes, file.size));
    }
}

static void typing_habits_change_nothing(void **state) {
  (void)state;
  static const char *const line_ends[] = {"\r\n", "\r", " \n\n\t", "\n# comment\n"};
  for (size_t f = 0; f < LENGTH(FORMATS); f++)
    for (size_t e = 0; e < LENGTH(line_ends); e++) {
      File plain = {0}, file = {0};
      FORMATS[f].write(&plain, TEXT);
      put(&file, "\xef\xbb\xbf%s", line_ends[e]);
      for (const char *c = plain.bytes; c[1]; c++)
        put(&file, "%s",
            *c == '\n'  ? line_ends[e]
            : *c == ' ' ? "\t "
                        : (char[]){(char)toupper(*c), 0});
      assert_tetrahedron(parsed(FORMATS[f].name, file.bytes, file.size));
    }
}

/* OBJ has neither counts nor an end mark. A text file may lack its last line end. */
static void no_truncated_file_is_accepted(void **state) {
  (void)state;
  for (size_t f = 0; FORMATS[f].write != write_obj; f++)
    for (Encoding encoding = TEXT; encoding <= FORMATS[f].last; encoding++) {
      File file = {0};
      FORMATS[f].write(&file, encoding);
      for (size_t size = 0; size < file.size - (file.bytes[file.size - 1] == '\n'); size++) {
        Mesh mesh;
        assert_int_equal(parse(FORMATS[f].name, file.bytes, size, &mesh), MINIBEM_BAD_INPUT);
        mesh_free(&mesh);
      }
    }
}

static void a_damaged_byte_does_no_harm(void **state) {
  (void)state;
  for (size_t f = 0; f < LENGTH(FORMATS); f++)
    for (Encoding encoding = TEXT; encoding <= FORMATS[f].last; encoding++) {
      File file = {0};
      FORMATS[f].write(&file, encoding);
      for (size_t i = 0; i < file.size; i++) {
        char sound = file.bytes[i];
        for (const char *damage = "\xff\x7f-9 "; *damage; damage++) {
          file.bytes[i] = *damage;
          Mesh mesh;
          Status status = parse(FORMATS[f].name, file.bytes, file.size, &mesh);
          assert_true(status ? status == MINIBEM_BAD_INPUT : area_of(&mesh) > 0);
          mesh_free(&mesh);
        }
        file.bytes[i] = sound;
      }
    }
}

#define GMSH "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n"
#define PLY "ply\nformat ascii 1.0\nelement vertex "
#define XYZ "\nproperty float x\nproperty float y\nproperty float z\nend_header\n"

static void messages_name_the_cause(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {".stl", "", "empty"},
      {".obj", "\xff\xfev", "UTF-16"},
      {".obj", "v 0 0 0\r\nv 1 nan 0\r\n", "line 2: a coordinate is NaN"},
      {".obj", "v 0 1e999 0\n", "line 1: a coordinate is infinite"},
      {".obj", "v 0 0,5 0\n", "line 1: expected a number, found '0,5'"},
      {".obj", "v 0 0 0\nf 1 1 2\n", "line 2: a face uses vertex 2"},
      {".obj", "v 0 0 0\nv 1 0 0\n", "no surface"},
      {".obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no triangle has an area"},
      {".obj", "v 0 0 0\nv 1e200 0 0\nv 0 1 0\nf 1 2 3\n", "units across"},
      {".obj", "v 0 0 0\nv 2 2 0\nv 2 0 0\nv 0 1 0\nf 1 2 3 4\n", "line 5: the polygon at"},
      {".stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0",
       "line 4: the file is truncated"},
      {".ply", PLY "4000000000" XYZ, "4000000000 vertices are announced"},
      {".ply", PLY "1" XYZ "0 0 0\n1 1 1\n", "more data"},
      {".msh", "$MeshFormat\n4 0 8\n$EndMeshFormat\n", "format 4 is not supported"},
      {".msh", GMSH "999999999999\n", "line 5: 999999999999 nodes are announced"},
      {".msh", GMSH "2\n7 0 0 0\n7 1 1 1\n", "line 7: node 7 is defined twice"},
      {".msh", GMSH "0\n$EndNodes\n$Elements\n1\n1 2 0 1 2 3\n", "line 9: an element uses node 1"},
      {".msh", GMSH "0\n$EndNodes\n$Elements\n1\n1 21 0\n", "element type 21"}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Mesh mesh;
    assert_int_equal(parse(cases[i][0], cases[i][1], strlen(cases[i][1]), &mesh),
                     MINIBEM_BAD_INPUT);
    assert_message_has(cases[i][2]);
    mesh_free(&mesh);
  }
}

/* Node 1 + x + 3 y + 9 z is at (x, y, z), for coordinates from 0 to 2. */
static void gmsh_elements_become_triangles(void **state) {
  (void)state;
  static const struct {
    const char *elements, *repair;
    Index triangles;
    double area, volume;
  } cases[] = {
      {"2 1 3 0 1 3 9 7 2 1 0 1 3", "ignored 1 point or line, split 1 polygon", 2, 4, 0},
      {"1 1 9 0 1 3 7 2 5 4", "split 1 second-order element, dropped 21 unused", 4, 2, 0},
      {"1 1 16 0 1 3 9 7 2 6 8 4", "split 1 second-order element", 6, 4, 0},
      {"1 1 11 0 1 3 7 19 2 5 4 10 13 11", "boundary of 1 volume", 16, 9.4641016, 4 / 3.0},
      {"1 1 17 0 1 3 9 7 19 21 27 25 2 4 10 6 12 8 18 16 20 22 24 26", "boundary", 36, 24, 8},
      {"2 1 6 0 1 3 7 19 21 25 2 6 0 3 9 7 21 27 25", "boundary of 2 volume", 12, 24, 8},
      {"2 1 7 1 1 1 3 9 7 14 2 7 1 2 1 3 9 7 14", "boundary", 6, 9.6568542, 4 / 3.0},
      {"5 1 4 0 1 3 7 19 2 2 0 1 7 3 3 2 0 1 3 19 4 2 0 1 19 7 5 2 0 3 7 19",
       "ignored 1 volume element", 4, 9.4641016, 4 / 3.0}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    File file = {0};
    put(&file, GMSH "27\n");
    for (int v = 0; v < 27; v++)
      put(&file, "%d %d %d %d\n", v + 1, v % 3, v / 3 % 3, v / 9);
    put(&file, "$EndNodes\n$Elements\n%s\n$EndElements\n", cases[i].elements);
    Mesh mesh = parsed(".msh", file.bytes, file.size);
    assert_non_null(strstr(mesh.repairs, cases[i].repair));
    assert_null(strstr(mesh.repairs, "flipped"));
    assert_mesh(&mesh, cases[i].triangles, 1, cases[i].area, cases[i].volume);
  }
}

/* A dart, a U with a straight corner, and a square with a bridge to its hole; from every corner. */
static void polygons_need_not_be_convex(void **state) {
  (void)state;
  static const struct {
    const char *corners; /* x and y, a digit each */
    double area;
  } cases[] = {{"00 41 02 31 ", 1},
               {"00 20 30 33 23 21 11 13 03 ", 7},
               {"00 30 33 03 00 11 12 22 21 11 ", 8}};
  for (size_t i = 0; i < LENGTH(cases); i++)
    for (int first = 0, count = (int)strlen(cases[i].corners) / 3; first < count; first++) {
      File file = {0};
      for (const char *c = cases[i].corners; *c; c += 3)
        put(&file, "v 5 %c %c\n", c[0], c[1]);
      put(&file, "f");
      for (int k = 0; k < count; k++)
        put(&file, " \\\n%d", 1 + (first + k) % count);
      Mesh mesh = parsed(".obj", file.bytes, file.size);
      assert_null(strstr(mesh.repairs, "flipped"));
      assert_mesh(&mesh, count - 2, 1, cases[i].area, 0);
    }
}

static void solids_are_groups_with_names_in_utf8(void **state) {
  (void)state;
  static const char *const names[][2] = {
      {"caf\xc3\xa9 <\"=\">", "caf\xc3\xa9 <\"=\">"},
      {"", "2"},
      {"\xb5m\x1b\xed\xa0\x80", "\xc2\xb5m \xc3\xad\xc2\xa0\xc2\x80"}};
  File file = {0};
  for (int z = 0; z < 4; z++)
    put(&file,
        "solid %s\nfacet normal 0 0 1 outer loop vertex 0 0 %d vertex 1 0 %d vertex 0 1 %d\n"
        "endloop endfacet\nendsolid\n",
        names[z % 3][0], z, z, z);
  Mesh mesh = parsed(".stl", file.bytes, file.size);
  assert_int_equal(mesh.group_count, 3);
  for (int z = 0; z < 4; z++)
    assert_string_equal(mesh.group_names[mesh.group[z]], names[z % 3][1]);
  assert_mesh(&mesh, 4, 4, 2, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_gives_the_tetrahedron),
                                     cmocka_unit_test(typing_habits_change_nothing),
                                     cmocka_unit_test(no_truncated_file_is_accepted),
                                     cmocka_unit_test(a_damaged_byte_does_no_harm),
                                     cmocka_unit_test(messages_name_the_cause),
                                     cmocka_unit_test(gmsh_elements_become_triangles),
                                     cmocka_unit_test(polygons_need_not_be_convex),
                                     cmocka_unit_test(solids_are_groups_with_names_in_utf8)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
