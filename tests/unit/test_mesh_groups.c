/* Overlapping groups, materials, and the conductors that follow from them. */
#include "test_mesh.h"

#include "mesh/bisect.h"

#define FACE(z) "v 0 0 " #z "\nv 1 0 " #z "\nv 0 1 " #z "\nf -3 -2 -1\n"
#define GMSH_2(names, elements)                                                                    \
  "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n" names "$EndPhysicalNames\n$Nodes\n6\n"  \
  "1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 0 1\n6 0 1 1\n$EndNodes\n$Elements\n" elements          \
  "$EndElements\n"

/* "groups | named groups, with the indices of their groups | the conductor of each group" */
static void assert_groups(const Mesh *mesh, const char *expected) {
  File text = {0};
  for (Index g = 0; g < mesh->group_count; g++)
    put(&text, "%s,", mesh->group_names[g]);
  put(&text, " | ");
  for (Index i = 0; i < mesh->named_group_count; i++) {
    put(&text, "%s=", mesh->named_groups[i].name);
    for (int64_t k = 0; k < mesh->named_groups[i].group_count; k++)
      put(&text, "%d", mesh->named_groups[i].groups[k]);
    put(&text, ",");
  }
  put(&text, " | ");
  for (Index g = 0; g < mesh->group_count; g++)
    put(&text, "%s,", mesh->conductor_names[mesh->group_conductor[g]]);
  assert_string_equal(text.bytes, expected);
}

static void test_memberships(void **state) {
  (void)state;
  static const struct {
    const char *file, *groups, *conductor_error;
  } cases[] = {
      {"g a\n" FACE(0) "o b c\n" FACE(1) "g a\n" FACE(2), "a,b c, | a=0,b c=1, | a,b c,", NULL},
      {"g box\n" FACE(0) "g box cone\n" FACE(1),
       "box,box cone, | box=01,box cone=1,cone=1, | box,box cone,", NULL},
      {"o head\nusemtl ear\n" FACE(0) "usemtl skin\n" FACE(1),
       "ear,skin, | ear=0,head=01,skin=1, | head,head,", NULL},
      {"usemtl gold\ng a\n" FACE(0) "g b\n" FACE(1), "a,b, | gold=01,a=0,b=1, | a,b,", NULL},
      {"usemtl gold\ng a\n" FACE(0) "g b\n" FACE(1) "usemtl tin\n" FACE(2),
       "a,b+gold,tin, | gold=01,a=0,b=12,tin=2, | a,b,b,", NULL},
      {FACE(0) "usemtl gold\n" FACE(1), "1,gold, | 1=01,gold=1, | 1,gold,", NULL},
      {"g a\nusemtl a\n" FACE(0), "a, | a=0, | a,", NULL},
      {GMSH_2("2\n2 1 \"shell\"\n2 2 \"lid\"\n",
              "3\n1 2 1 1 1 2 3\n2 2 1 1 4 5 6\n3 2 1 2 4 5 6\n"),
       "shell,lid, | shell=01,lid=1, | shell,lid,", "'shell' and 'lid' share"},
      {GMSH_2("0\n", "4\n1 2 1 7 1 2 3\n2 2 1 7 4 5 6\n3 2 1 8 1 2 3\n4 2 1 9 4 5 6\n"),
       "8,9, | 8=0,7=01,9=1, | 8,9,", NULL},
      {GMSH_2("0\n", "2\n1 4 1 7 1 2 3 4\n2 4 1 8 1 2 3 4\n"), "7, | 8=0,7=0, | 7,", NULL},
      {GMSH_2("2\n2 1 \"in\"\n2 2 \"out\"\n", "1\n1 2 1 0 1 2 3\n"), "0, | 0=0, | 0,",
       "declares 'in', 'out', which"},
      {GMSH_2("2\n2 1 \"in\"\n2 2 \"out\"\n", "1\n1 2 1 1 1 2 3\n"), "in, | in=0, | in,",
       "declares 'out', which"},
      {GMSH_2("1\n3 1 \"air\"\n", "1\n1 2 1 0 1 2 3\n"), "0, | 0=0, | 0,", "declares 'air'"},
      {GMSH_2("2\n3 1 \"air\"\n1 1 \"rim\"\n", "1\n1 2 1 1 1 2 3\n"), "1, | 1=0, | 1,", NULL}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Mesh mesh =
        parsed(*cases[i].file == '$' ? ".msh" : ".obj", cases[i].file, strlen(cases[i].file));
    assert_groups(&mesh, cases[i].groups);
    if (cases[i].conductor_error)
      assert_non_null(strstr(mesh.conductor_error, cases[i].conductor_error));
    else
      assert_null(mesh.conductor_error);

    Pool pool = {0};
    Edges edges;
    Mesh fine;
    assert_int_equal(edges_find(&edges, &mesh, &pool), MINIBEM_OK);
    assert_int_equal(mesh_bisect(&mesh, &edges, NULL, &fine), MINIBEM_OK);
    assert_groups(&fine, cases[i].groups);
    mesh_free(&fine);
    mesh_free(&mesh);
    pool_free(&pool);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_memberships)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
