/* Elementary functions of lanes, by their series after a reduction of the argument. Inlined, they
 * take a fraction of the time of a library's. For *_real.c files. */
#ifndef BASE_ELEMENTARY_H
#define BASE_ELEMENTARY_H

#include "base/real.h"

enum { IS_SINGLE = sizeof(real) == sizeof(float) };

/* A series is one long chain of operations, which a processor hardly overlaps with the next by
 * itself. Callers can have up to WAYS of them worked out side by side. */
enum { WAYS = 4 };
#define EACH_WAY UNROLL for (int w = 0; w < ways; w++)

enum { SINE_TERMS = IS_SINGLE ? 6 : 10 }; /* enough for angles up to pi / 2 */

/* Taylor's series, with 2 to SINE_TERMS terms each. */
ALWAYS_INLINE void lanes_small_sincos(int ways, int terms, const Lanes *x, Lanes *sine,
                                      Lanes *cosine) {
  static const real by_factorial[] = {1,
                                      1,
                                      (real)(1. / 2),
                                      (real)(1. / 6),
                                      (real)(1. / 24),
                                      (real)(1. / 120),
                                      (real)(1. / 720),
                                      (real)(1. / 5040),
                                      (real)(1. / 40320),
                                      (real)(1. / 362880),
                                      (real)(1. / 3628800),
                                      (real)(1. / 39916800),
                                      (real)(1. / 479001600),
                                      (real)(1. / 6227020800),
                                      (real)(1. / 87178291200),
                                      (real)(1. / 1307674368000),
                                      (real)(1. / 20922789888000),
                                      (real)(1. / 355687428096000),
                                      (real)(1. / 6402373705728000),
                                      (real)(1. / 121645100408832000.)};
  const real *coefficient = by_factorial + 2 * (size_t)terms - 4;
  EACH_WAY {
    sine[w] = coefficient[1] - coefficient[3] * (x[w] * x[w]);
    cosine[w] = coefficient[0] - coefficient[2] * (x[w] * x[w]);
  }
  for (int n = 2; n < terms; n++) {
    coefficient -= 2;
    EACH_WAY {
      sine[w] = coefficient[1] - sine[w] * (x[w] * x[w]);
      cosine[w] = coefficient[0] - cosine[w] * (x[w] * x[w]);
    }
  }
  EACH_WAY sine[w] *= x[w];
}

/* The nearest multiple of pi is taken off the angle. */
ALWAYS_INLINE void lanes_sincos(int ways, const Lanes *angle, Lanes *sine, Lanes *cosine) {
  Lanes rounded[WAYS];
  Lanes x[WAYS];
  EACH_WAY rounded[w] = angle[w] * (real)M_1_PI + ROUNDER;
  EACH_WAY x[w] = angle[w] - (rounded[w] - ROUNDER) * (real)M_PI;
  lanes_small_sincos(ways, SINE_TERMS, x, sine, cosine);
  EACH_WAY {
    Words sign = (Words)rounded[w] << (WORD_BITS - 1);
    sine[w] = (Lanes)((Words)sine[w] ^ sign);
    cosine[w] = (Lanes)((Words)cosine[w] ^ sign);
  }
}

/* 1 + x / 3 + x^2 / 5 + ... */
ALWAYS_INLINE Lanes odd_series(Lanes x, int terms) {
  Lanes sum = lanes_of((real)1 / (real)(2 * terms - 1));
  UNROLL
  for (int n = terms - 2; n >= 0; n--)
    sum = sum * x + (real)1 / (real)(2 * n + 1);
  return sum;
}

/* log(a / b), for normal numbers above zero. A power of two brings b close to a. */
ALWAYS_INLINE Lanes lanes_log_ratio(Lanes a, Lanes b) {
  enum { FRACTION_BITS = IS_SINGLE ? 23 : 52 };
  const word unit = (word)1 << FRACTION_BITS;
  const word sign = (word)1 << (WORD_BITS - 1);
  Words power = ((Words)a - (Words)b + unit / 2) & -unit;
  Lanes exponent =
      (Lanes)((Words)lanes_of(ROUNDER) - sign / unit + (power ^ sign) / unit) - ROUNDER;
  b = (Lanes)((Words)b + power);
  Lanes s = (a - b) / (a + b);
  return (real)M_LN2 * exponent + 2 * s * odd_series(s * s, IS_SINGLE ? 5 : 11);
}

/* atan2(y, x), for y above zero. The nearest multiple of pi / 4 is taken off the angle. */
ALWAYS_INLINE Lanes lanes_angle(Lanes y, Lanes x) {
  Lanes run = lanes_abs(x);
  Lanes low = (real)(M_SQRT2 - 1) * run;
  Lanes high = (real)(M_SQRT2 + 1) * run;
  Lanes t = lanes_if_below(y, low, y, lanes_if_below(high, y, -run, y - run)) /
            lanes_if_below(y, low, run, lanes_if_below(high, y, y, y + run));
  Lanes base = lanes_if_below(high, y, lanes_of((real)M_PI_2), lanes_of((real)M_PI_4));
  Lanes angle =
      lanes_if_below(y, low, (Lanes){0}, base) + t * odd_series(-t * t, IS_SINGLE ? 8 : 19);
  return lanes_if_below(x, (Lanes){0}, (real)M_PI - angle, angle);
}

#endif
