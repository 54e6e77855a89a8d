/* The entries of V, K, K' and D, against identities of potential theory. */
#include "integrals/gauss.h"
#include "integrals/integral.h"
#include "mesh_io/load.h"

#include "unit.h"

#include <stdlib.h>

typedef double complex Complex;

/* A full matrix, by rows, in double precision. */
typedef struct {
  Pool pool;
  Space space[2];
  size_t rows, columns;
  Complex *entry;
} Matrix;

static const Term VALUES[2] = {{BASIS_P0, 1}};
static const Term HAT_VALUES[2] = {{BASIS_P1, 1}};
static const Term HAT_SLOPES[2] = {[NORMAL_DERIVATIVE] = {BASIS_P1, 1}};
static const Term CALDERON[2] = {{BASIS_P0, 1}, {BASIS_P1, 1}};

static Matrix matrix_of(const Mesh *mesh, const Term test[2], const Term trial[2],
                        Integral integral, bool single) {
  Matrix m = {.space = {{{test[0], test[1]}, .mesh = mesh}, {{trial[0], trial[1]}, .mesh = mesh}}};
  Patch patch[2] = {{0}, {0}};
  for (int role = TEST; role <= TRIAL; role++) {
    assert_int_equal(space_create(&m.space[role], &m.pool), MINIBEM_OK);
    integral.space[role] = &m.space[role];
  }
  m.rows = m.space[TEST].count;
  m.columns = m.space[TRIAL].count;
  size_t stride = padded((Index)m.columns);
  size_t parts = count_components(&integral);
  void *lines = pool_alloc(&m.pool, m.rows * parts * stride, sizeof(double));
  m.entry = pool_alloc(&m.pool, m.rows * m.columns, sizeof(Complex));
  assert_int_equal((single ? integral_prepare_single
                           : integral_prepare_double)(&integral, mesh->box, true, &m.pool),
                   MINIBEM_OK);
  for (int role = TEST; role <= TRIAL; role++)
    assert_true((single ? patch_set_single : patch_set_double)(&patch[role], &integral, role, 0,
                                                               m.space[role].count, &m.pool));
  assert_true(
      single
          ? integral_block_single(&integral, &patch[TEST], &patch[TRIAL], lines, stride, &m.pool)
          : integral_block_double(&integral, &patch[TEST], &patch[TRIAL], lines, stride, &m.pool));
  for (size_t i = 0; i < m.rows * m.columns * parts; i++) {
    size_t at = (i / parts / m.columns * parts + i % parts) * stride + i / parts % m.columns;
    m.entry[i / parts] +=
        (i % parts ? I : 1) * (single ? ((float *)lines)[at] : ((double *)lines)[at]);
  }
  return m;
}

/* A cube, made irregular: its grid is graded, and then stretched into needles by `stretch`. */
static Mesh box_mesh(const char *name, double stretch) {
  Mesh mesh;
  assert_int_equal(mesh_load(name, 1, 1000, &mesh), MINIBEM_OK);
  for (Vec3 *v = mesh.vertices; v < mesh.vertices + mesh.vertex_count; v++)
    *v = (Vec3){v->x * (1 + v->x) / 2, v->y * (2 + v->y) / 3 + 0.2 * v->z, v->z / stretch};
  mesh.box.high = (Vec3){1, 1.2, 1 / stretch};
  return mesh;
}

static void rules_are_exact_to_their_degree(void **state) {
  (void)state;
  for (int index = 0; index < TRIANGLE_RULES; index++) {
    TriangleRule rule = triangle_rule(index);
    for (int p = 0; p <= rule.degree; p++) {
      for (int q = 0; p + q <= rule.degree; q++) {
        double mean = 0;
        for (int i = 0; i < rule.count; i++)
          mean += rule.weight[i] * pow(rule.first[i], p) * pow(rule.second[i], q);
        assert_at_most(fabs(mean - 2 * tgamma(p + 1) * tgamma(q + 1) / tgamma(p + q + 3)), 1e-14);
      }
    }
  }
}

static void the_self_term_has_its_closed_form(void **state) {
  (void)state;
  for (int needle = 0; needle < 2; needle++) {
    Mesh mesh = box_mesh("cube:1", needle ? 1000 : 1);
    Matrix v = matrix_of(&mesh, VALUES, VALUES, (Integral){.tolerance = 1e-9}, false);
    for (Index t = 0; t < mesh.triangle_count; t++) {
      Element triangle = element_of(&mesh, t);
      double side[3];
      for (int k = 0; k < 3; k++)
        side[k] = vec3_norm(element_edge(&triangle, k, k + 1));
      double perimeter = side[0] + side[1] + side[2];
      double exact = 0;
      for (int k = 0; k < 3; k++)
        exact += log(perimeter / (perimeter - 2 * side[k])) / (3 * M_PI * side[k]);
      assert_at_most(cabs(v.entry[t * v.columns + t] / exact - 1), 1e-8);
    }
    pool_free(&v.pool);
    mesh_free(&mesh);
  }
}

/* For a harmonic u, the double layer of u less the single layer of du/dn is -u inside and 0
 * outside. Hats and constants hold a linear u exactly, so both rows of the Calderon block must. */
static void check_calderon(const Mesh *mesh, int approach, double tolerance, bool single) {
  Vec3 gradient = {0.3, -0.7, 0.5};
  Matrix m =
      matrix_of(mesh, CALDERON, CALDERON, (Integral){.tolerance = tolerance, approach}, single);
  const Space *space = &m.space[TRIAL];
  Complex *q = pool_alloc(&m.pool, m.columns, sizeof *q);
  double *inside = pool_alloc(&m.pool, m.columns, sizeof *inside);
  for (Index i = 0; i < space->count; i++) {
    const Index *support = NULL;
    double normal_derivative = 0;
    for (Index e = space_support(space, i, &support); e-- > 0;) {
      Element triangle = element_of(mesh, support[e]);
      normal_derivative +=
          vec3_dot(gradient, element_normal(&triangle)) / (is_p1_function(space, i) ? 6 : 2);
    }
    double value = 1 + vec3_dot(gradient, space_centre(space, i));
    q[i] = is_p1_function(space, i) ? value * space_measure(space, i) : -normal_derivative;
    inside[i] = is_p1_function(space, i) ? -normal_derivative / space_measure(space, i) : -value;
  }
  for (size_t i = 0; i < m.rows; i++) {
    Complex sum = -(1 - approach) / 2. * inside[i];
    double size = 0;
    for (size_t j = 0; j < m.columns; j++) {
      sum += m.entry[i * m.columns + j] * q[j];
      size += cabs(m.entry[i * m.columns + j] * q[j]);
    }
    assert_at_most(cabs(sum) / size, tolerance);
  }
  pool_free(&m.pool);
}

static void calderon_identities_hold(void **state) {
  (void)state;
  Mesh mesh = box_mesh("cube:3", 1);
  for (int approach = -1; approach <= 1; approach++)
    check_calderon(&mesh, approach, 1e-5, true);
  check_calderon(&mesh, -1, 1e-9, false);
  mesh_free(&mesh);
}

static void calderon_identities_hold_on_slivers_and_across_a_thin_gap(void **state) {
  (void)state;
  Mesh mesh = box_mesh("cube:2", 30);
  check_calderon(&mesh, -1, 1e-5, true);
  mesh_free(&mesh);
}

/* Point rules and near pairs are separate code, and the tolerance moves pairs between them. */
static void check_against_tighter(const Mesh *mesh, const Term test[2], const Term trial[2],
                                  double wavenumber) {
  Matrix exact = matrix_of(mesh, test, trial,
                           (Integral){.wavenumber = wavenumber, 1e-8, .plain = true}, false);
  for (int digits = 2; digits <= 6; digits++) {
    double tolerance = pow(10, -digits);
    Matrix m =
        matrix_of(mesh, test, trial, (Integral){.wavenumber = wavenumber, tolerance}, digits <= 5);
    double error2 = 0;
    double norm2 = 0;
    for (size_t i = 0; i < m.rows * m.columns; i++) {
      error2 += pow(cabs(m.entry[i] - exact.entry[i]), 2);
      norm2 += pow(cabs(exact.entry[i]), 2);
    }
    assert_at_most(sqrt(error2 / norm2), tolerance / 2);
    pool_free(&m.pool);
  }
  pool_free(&exact.pool);
}

static void every_operator_leaves_half_the_tolerance_for_storage(void **state) {
  (void)state;
  Mesh mesh;
  assert_int_equal(mesh_load("sphere:5", 1, 1000, &mesh), MINIBEM_OK);
  for (int k = 0; k <= 3; k += 3) {
    check_against_tighter(&mesh, VALUES, VALUES, k);
    check_against_tighter(&mesh, VALUES, HAT_SLOPES, k);
    check_against_tighter(&mesh, HAT_SLOPES, HAT_SLOPES, k);
  }
  check_against_tighter(&mesh, HAT_VALUES, HAT_SLOPES, 3);
  mesh_free(&mesh);
  assert_int_equal(mesh_load("sphere:12", 1, 2000, &mesh), MINIBEM_OK); /* for the moment rules */
  check_against_tighter(&mesh, VALUES, HAT_SLOPES, 0);
  check_against_tighter(&mesh, CALDERON, CALDERON, 0);
  mesh_free(&mesh);
}

static void the_calderon_block_is_symmetric(void **state) {
  (void)state;
  Mesh mesh = box_mesh("cube:2", 1);
  Matrix m = matrix_of(&mesh, CALDERON, CALDERON, (Integral){.wavenumber = 4, 1e-8}, false);
  for (size_t i = 0; i < m.rows; i++)
    for (size_t j = 0; j < i; j++)
      assert_at_most(cabs(m.entry[i * m.columns + j] - m.entry[j * m.columns + i]), 1e-7);
  pool_free(&m.pool);
  mesh_free(&mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rules_are_exact_to_their_degree),
      cmocka_unit_test(the_self_term_has_its_closed_form),
      cmocka_unit_test(calderon_identities_hold),
      cmocka_unit_test(calderon_identities_hold_on_slivers_and_across_a_thin_gap),
      cmocka_unit_test(every_operator_leaves_half_the_tolerance_for_storage),
      cmocka_unit_test(the_calderon_block_is_symmetric),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
