#include "output/circuit.h"

#include <math.h>

double maxwell_entry(const minibem_run *run, int64_t row, int64_t column) {
  return run->farads[row * run->conductor_count + column];
}

double circuit_entry(const minibem_run *run, int64_t row, int64_t column) {
  if (row != column)
    return -maxwell_entry(run, row, column);
  double sum = 0;
  for (int other = 0; other < run->conductor_count; other++)
    sum += maxwell_entry(run, row, other);
  return sum;
}

CircuitCheck circuit_check(const minibem_run *run) {
  CircuitCheck check = {0, 0};
  for (int i = 0; i < run->conductor_count; i++) {
    if (!(maxwell_entry(run, i, i) > 0))
      return (CircuitCheck){INFINITY, INFINITY};
    for (int j = 0; j <= i; j++) {
      double scale = sqrt(maxwell_entry(run, i, i) * maxwell_entry(run, j, j));
      double difference = fabs(maxwell_entry(run, i, j) - maxwell_entry(run, j, i));
      check.asymmetry = fmax(check.asymmetry, difference / scale);
      if (circuit_entry(run, i, j) < 0)
        check.wrong_sign = fmax(check.wrong_sign, -circuit_entry(run, i, j) / scale);
    }
  }
  return check;
}
