#include "integrals/gauss.h"

#include <math.h>

/* Jacobi's polynomial P_n^(a,0)(x); a = 0 gives Legendre's. */
static double jacobi(int n, double a, double x) {
  double before = 1;
  double value = n ? ((a + 2) * x + a) / 2 : 1;
  for (int m = 2; m <= n; m++) {
    double c = 2 * m + a;
    double next =
        ((c - 1) * (c * (c - 2) * x + a * a) * value - 2 * (m + a - 1) * (m - 1) * c * before) /
        (2 * m * (m + a) * (c - 2));
    before = value;
    value = next;
  }
  return value;
}

static double jacobi_slope(int n, double a, double x) {
  double c = 2 * n + a;
  return n * ((a - c * x) * jacobi(n, a, x) + 2 * (n + a) * jacobi(n - 1, a, x)) /
         (c * (1 - x * x));
}

/* The n-point Gauss rule on [0, 1] for the weight (1 - t)^a, by Newton's method. */
static void gauss_jacobi(int n, double a, double *node, double *weight) {
  for (int i = 0; i < n; i++) {
    double x = cos(M_PI * (i + 0.75 + a / 2) / (n + 0.5 + a / 2));
    for (int step = 0; step < 6; step++)
      x -= jacobi(n, a, x) / jacobi_slope(n, a, x);
    double slope = jacobi_slope(n, a, x);
    node[i] = (1 + x) / 2;
    weight[i] = (1 + a) / ((1 - x * x) * slope * slope);
  }
}

LineRule line_rule(void) {
  LineRule rule;
  gauss_jacobi(GAUSS_POINTS, 0, rule.node, rule.weight);
  for (int j = 0; j < 4; j++) {
    int n = GAUSS_POINTS - 1 - j;
    for (int i = 0; i < GAUSS_POINTS; i++)
      rule.tail[j][i] = (2 * n + 1) * rule.weight[i] * jacobi(n, 0, 2 * rule.node[i] - 1);
  }
  return rule;
}

static void add_point(TriangleRule *rule, double first, double second, double weight) {
  rule->first[rule->count] = first;
  rule->second[rule->count] = second;
  rule->weight[rule->count++] = weight;
}

/* A point and its two turns about the centroid. */
static void add_orbit(TriangleRule *rule, double first, double second, double weight) {
  double third = 1 - first - second;
  add_point(rule, first, second, weight);
  add_point(rule, second, third, weight);
  add_point(rule, third, first, weight);
}

static TriangleRule three_point_rule(void) {
  TriangleRule rule = {.degree = 2};
  add_orbit(&rule, 1. / 6, 1. / 6, 1. / 3);
  return rule;
}

/* Radon, 1948. */
static TriangleRule seven_point_rule(void) {
  TriangleRule rule = {.degree = 5};
  add_point(&rule, 1. / 3, 1. / 3, 9. / 40);
  for (int sign = -1; sign <= 1; sign += 2) {
    double a = (6 + sign * sqrt(15)) / 21;
    add_orbit(&rule, a, a, (155 + sign * sqrt(15)) / 1200);
  }
  return rule;
}

/* Gatermann, Computing 40 (1988). */
static TriangleRule twelve_point_rule(void) {
  TriangleRule rule = {.degree = 7};
  add_orbit(&rule, 0.0623822650944021, 0.0675178670739161, 2 * 0.0265170281574363);
  add_orbit(&rule, 0.0552254566569266, 0.3215024938519818, 2 * 0.0438814087144461);
  add_orbit(&rule, 0.0343243029450971, 0.6609491961867357, 2 * 0.0287750427849816);
  add_orbit(&rule, 0.5158423343535918, 0.2777161669763918, 2 * 0.0674931870098028);
  return rule;
}

/* An n x n product rule on the square, with one side collapsed to a corner. */
static TriangleRule product_rule(int n) {
  double node[2][GAUSS_POINTS];
  double weight[2][GAUSS_POINTS];
  gauss_jacobi(n, 1, node[0], weight[0]);
  gauss_jacobi(n, 0, node[1], weight[1]);
  TriangleRule rule = {.degree = 2 * n - 1};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      add_point(&rule, node[0][i], (1 - node[0][i]) * node[1][j], weight[0][i] * weight[1][j]);
  return rule;
}

TriangleRule triangle_rule(int index) {
  static const int sides[TRIANGLE_RULES] = {1, 0, 2, 0, 0, 5, 6, GAUSS_POINTS};
  return sides[index] ? product_rule(sides[index])
         : index == 1 ? three_point_rule()
         : index == 3 ? seven_point_rule()
                      : twelve_point_rule();
}
