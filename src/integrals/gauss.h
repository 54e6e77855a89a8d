/* Quadrature rules. Their weights sum to 1, so they give means. */
#ifndef INTEGRALS_GAUSS_H
#define INTEGRALS_GAUSS_H

enum { GAUSS_POINTS = 8, TRIANGLE_POINTS = GAUSS_POINTS * GAUSS_POINTS, TRIANGLE_RULES = 8 };

typedef struct {
  double node[GAUSS_POINTS], weight[GAUSS_POINTS]; /* on [0, 1] */
  /* tail[j] . f is f's coefficient of the Legendre polynomial of degree GAUSS_POINTS - 1 - j */
  double tail[4][GAUSS_POINTS];
} LineRule;

typedef struct {
  int degree, count;
  double first[TRIANGLE_POINTS], second[TRIANGLE_POINTS]; /* two of the barycentric coordinates */
  double weight[TRIANGLE_POINTS];
} TriangleRule;

LineRule line_rule(void);

/* The degree rises with `index`, from 0 to TRIANGLE_RULES - 1. */
TriangleRule triangle_rule(int index);

#endif
