#include "output/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* The fast path scales a magnitude from 1e-4 to 1e14 to an integer of 15 digits. */
void print_real(FILE *stream, double value) {
  long double scaled = fabs(value), limit = 1e14L;
  if (!(scaled >= 1e-4 && scaled < limit)) {
    fprintf(stream, "%.15g", value);
    return;
  }
  int decimals = 0;
  for (; scaled < limit; decimals++)
    scaled *= 10;
  uint64_t digits = (uint64_t)llrintl(scaled);
  for (; decimals && digits % 10 == 0; decimals--)
    digits /= 10;
  char text[32], *end = text + sizeof text, *start = end;
  for (int position = 0; digits || position <= decimals; position++, digits /= 10) {
    if (position && position == decimals)
      *--start = '.';
    *--start = (char)('0' + digits % 10);
  }
  if (value < 0)
    *--start = '-';
  fwrite_unlocked(start, 1, end - start, stream);
}

double round_real(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.*g", SIGNIFICANT_DIGITS, value + 0);
  return strtod(text, NULL);
}
