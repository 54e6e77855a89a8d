/* The error models that decide which rule serves which pair. Their constants are fits, which
 * tests/unit/test_integrals.c checks. */
#include "integrals/quadrature.h"

static const double SINGULAR_ERROR = 0.1, SLOPE_GROWTH = 0.7, NEARNESS = 0.9, WAVE_SLACK = 3;
static const double MOMENT_ERROR = 0.01, SLOPE_MOMENT_ERROR = 0.01, ROUGH_ERROR = 0.8;

/* A rule that is exact up to degree n - 1 errs by about C rho^-n, where rho = x + sqrt(1 + x^2) is
 * the Bernstein ellipse of a singularity at x = distance / radius; and by (k radius / 2)^n / n! on
 * a wave. A hat uses up one degree, and each slope makes the singularity stronger.
 *
 * Integration by parts removes two slopes, and leaves the hats only in a term that is smaller by
 * (k radius)^2. For D, that is all there is. */
static void prepare_rule(Rule *rule, int index, const Integral *integral, int role, bool by_parts,
                         double wavenumber) {
  TriangleRule points = triangle_rule(index);
  rule->count = points.count;
  for (int i = 0; i < points.count; i++) {
    double hats[4] = {points.first[i], points.second[i], 1 - points.first[i] - points.second[i], 1};
    rule->u[i] = (real)(sqrt(2) * (1 - 3 * hats[2]));
    rule->v[i] = (real)(sqrt(6) * (hats[0] - hats[1]));
    for (int shape = 0; shape < 4; shape++)
      rule->weight[shape][i] = (real)(points.weight[i] * hats[shape]);
  }
  const Space *const *space = integral->space;
  bool has_p1 = space_has(space[role], BASIS_P1);
  bool only_d =
      by_parts && !space[TEST]->term[VALUE].functions && !space[TRIAL]->term[VALUE].functions;
  int derivative_count = !!space[TEST]->term[NORMAL_DERIVATIVE].functions +
                         !!space[TRIAL]->term[NORMAL_DERIVATIVE].functions;
  double n = points.degree + (!has_p1 || only_d);
  double strength =
      SINGULAR_ERROR * pow(SLOPE_GROWTH * (n + 1), only_d ? 0 : derivative_count - by_parts);
  double rho = pow(strength / integral->tolerance, 1 / n);
  double clearance = NEARNESS * (rho - 1 / rho) / 2;
  double radius = 2 * pow(WAVE_SLACK * integral->tolerance * tgamma(n + 1), 1 / n) / wavenumber;
  rule->clearance2 = (real)(clearance * clearance);
  /* The last rule takes any wave: on a mesh that is accepted, k radius stays below 4.2. */
  rule->radius2 = index == TRIANGLE_RULES - 1 ? INFINITY : (real)(radius * radius);
}

static const Packet *pack_space(const Quadrature *quadrature, const Space *space, Pool *pool) {
  Packet *packets = pool_alloc(pool, padded(space->count) / LANES, sizeof *packets);
#pragma omp parallel for
  for (Index first = 0; first < (packets ? space->count : 0); first += PADDING)
    REAL(pack_elements)
  (quadrature, space, space->origin + first, MIN(PADDING, space->count - first), first / LANES,
   packets);
  return packets;
}

Status REAL(integral_prepare)(Integral *integral, Box scene, bool reuse, Pool *pool) {
  Quadrature *quadrature = pool_alloc(pool, 1, sizeof *quadrature);
  if (!quadrature)
    return pool_status(pool);
  const Space *test = integral->space[TEST];
  const Space *trial = integral->space[TRIAL];
  double size = box_diameter(scene);
  quadrature->scale = 1 / size;
  quadrature->centre = vec3_between(scene.low, scene.high, 0.5);
  quadrature->wavenumber = (real)(integral->wavenumber * size);
  quadrature->factor = (real)(1 / (4 * M_PI * size));
  quadrature->plain = space_is_plain(test) && space_is_plain(trial) && !integral->within_solids;
  for (int terms = 2; terms <= SINE_TERMS; terms++) {
    /* Few pairs of points lie near the ends of the range, so the error there may be the tolerance.
     */
    double angle = fmin(pow(integral->tolerance * tgamma(2 * terms + 1), 0.5 / terms), M_PI_2);
    quadrature->series_radius2[terms] = (real)(pow(angle / quadrature->wavenumber, 2) / 2);
  }
  quadrature->near =
      (Near){integral->wavenumber,
             integral->tolerance,
             size,
             integral->approach,
             .hats = space_has(test, BASIS_P1) || space_has(trial, BASIS_P1),
             .slopes = (test->term[NORMAL_DERIVATIVE].functions && trial->term[VALUE].functions) ||
                       (trial->term[NORMAL_DERIVATIVE].functions && test->term[VALUE].functions),
             .slopes_alone = integral_is_double_layer(integral),
             .plain_k = integral_is_double_layer(integral) && !space_has(test, BASIS_P1),
             .single = sizeof(real) == sizeof(float),
             .rule = line_rule()};
  /* With s = radius^2 (1 / r^2 + k^2 / 8), the moment rule errs by about C s^(5/2), and by C s^2 on
   * a slope or without its fourth order. */
  double limit = quadrature->near.slopes ? sqrt(integral->tolerance / SLOPE_MOMENT_ERROR)
                                         : pow(integral->tolerance / MOMENT_ERROR, 0.4);
  if (!integral->plain && !integral->within_solids)
    quadrature->moment_limit = (real)fmin(limit, 0.25);
  quadrature->rough_limit = (real)sqrt(integral->tolerance / ROUGH_ERROR);
  for (int role = TEST; role <= TRIAL; role++) {
    const Space *space = integral->space[role];
    for (int n = 0; n < 2 * TRIANGLE_RULES; n++)
      prepare_rule(&quadrature->rules[n % 2][role][n / 2], n / 2, integral, role, n % 2,
                   quadrature->wavenumber);
    if (role == TRIAL && trial->origin == test->origin)
      quadrature->packets[TRIAL] = quadrature->packets[TEST];
    else if (reuse && !space_has(space, BASIS_P1))
      quadrature->packets[role] = pack_space(quadrature, space, pool);
  }
  integral->quadrature = quadrature;
  return pool_status(pool);
}
