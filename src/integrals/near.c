/* Sorts the pairs by method and by precision. */
#include "integrals/near.h"

#include <float.h>
#include <string.h>

/* Opposite the shortest edge, so that one coordinate runs along a needle. */
static int sharpest_corner(const Element *element) {
  int apex = 0;
  double least = INFINITY;
  for (int k = 0; k < 3; k++) {
    Vec3 edge = element_edge(element, k + 1, k + 2);
    apex = vec3_dot(edge, edge) < least ? k : apex;
    least = MIN(least, vec3_dot(edge, edge));
  }
  return apex;
}

/* The greatest height of a's corners over b's plane. */
static double height_over(const Element *a, const Element *b) {
  Vec3 normal = vec3_unit(element_normal(b));
  double height = 0;
  for (int k = 0; k < 3; k++)
    height = fmax(height, fabs(vec3_dot(normal, vec3_sub(a->corner[k], b->corner[0]))));
  return height;
}

static void classify(const Near *near, NearPair *pair) {
  const Element *element = pair->element;
  double reach2 = 0;
  pair->touches[0] = pair->touches[1] = pair->apex[0] = pair->apex[1] = 0;
  for (int k = 0; k < 3; k++) {
    for (int j = 0; j < 3; j++) {
      Vec3 between = vec3_sub(element[0].corner[k], element[1].corner[j]);
      double distance2 = vec3_dot(between, between);
      reach2 = MAX(reach2, distance2);
      unsigned same = distance2 == 0;
      pair->touches[0] |= same << k;
      pair->touches[1] |= same << j;
      pair->apex[0] = same ? k : pair->apex[0];
      pair->apex[1] = same ? j : pair->apex[1];
    }
  }
  double reach = sqrt(reach2);
  double area[2] = {element_area(&element[0]), element_area(&element[1])};
  pair->by_reach = 1 / reach;
  pair->dimension = MIN(area[0], area[1]) == 0 ? 0 : pair->touches[0] ? 1 : 2;
  pair->outer = area[1] == 0;
  if (pair->dimension == 2) {
    pair->outer = element_radius2(&element[1]) < element_radius2(&element[0]);
    pair->apex[pair->outer] = sharpest_corner(&element[pair->outer]);
  }
  pair->slope_weight = near->slopes;
  if (near->slopes && pair->dimension > 0) {
    double tilt = pair->touches[0] == 7 ? 0 : height_over(&element[0], &element[1]) / reach;
    pair->slope_weight = tilt <= 1e-14 ? 0 : near->slopes_alone ? 0.5 / fmax(tilt, 1e-3) : 1;
  }
  pair->halvings = 0;
  /* The closed form cancels: on a thin or distant triangle, and in the series of the wave. */
  double thinness = reach2 / (pair->dimension == 1 ? MIN(area[0], area[1]) : area[!pair->outer]);
  double phase = near->wavenumber * reach;
  double loss =
      thinness * (near->hats ? sqrt(thinness) / 2 : 1) * (1 + phase * phase * phase * phase / 8);
  loss *= fmax(1, pair->slope_weight / 20);
  pair->single = near->single && pair->dimension > 0 && phase < 6 &&
                 0.5 * FLT_EPSILON * loss < near->tolerance;
  pair->mean[0][CONSTANT_WEIGHT][CONSTANT_WEIGHT] = 0;
  if (near->hats || near->slopes)
    memset(pair->mean, 0, sizeof pair->mean);
}

/* The three hats add up to the constant. */
static void complete_hats(double complex mean[4][4], const int apex[2]) {
  for (int j = 0; j < 4; j++)
    mean[apex[0]][j] = mean[CONSTANT_WEIGHT][j] - mean[0][j] - mean[1][j] - mean[2][j];
  for (int i = 0; i < 4; i++)
    mean[i][apex[1]] = mean[i][CONSTANT_WEIGHT] - mean[i][0] - mean[i][1] - mean[i][2];
}

/* Within one plane the normal derivatives vanish, but for a jump of 2 pi delta(x - y). */
static void set_jump(const Near *near, NearPair *pair) {
  double jump = 0;
  if (pair->touches[0] == 7)
    jump = 2 * M_PI * near->approach * near->unit * near->unit / element_area(&pair->element[0]);
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) {
      int constants = (i == CONSTANT_WEIGHT) + (j == CONSTANT_WEIGHT);
      double overlap = constants == 2 ? 1 : constants == 1 ? 1. / 3 : (1 + (i == j)) / 12.;
      pair->mean[1][i][j] = -jump * overlap;
      pair->mean[2][i][j] = jump * overlap;
    }
  }
}

void near_means(const Near *near, NearPair *pairs, int count) {
  bool present[3][2] = {{false}};
  for (NearPair *pair = pairs; pair < pairs + count; pair++) {
    classify(near, pair);
    present[pair->dimension][pair->single] = true;
  }
  for (int dimension = 0; dimension < 3; dimension++) {
    if (present[dimension][true])
      near_integrate_single(near, pairs, count, dimension);
    if (present[dimension][false])
      near_integrate_double(near, pairs, count, dimension);
  }
  for (NearPair *pair = pairs; pair < pairs + count; pair++) {
    for (int kernel = 0; near->hats && kernel < (near->slopes ? 3 : 1); kernel++)
      complete_hats(pair->mean[kernel], pair->apex);
    if (near->slopes && pair->slope_weight == 0)
      set_jump(near, pair);
  }
}
