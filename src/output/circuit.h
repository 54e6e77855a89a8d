/* What follows from a Maxwell capacitance matrix C. */
#ifndef OUTPUT_CIRCUIT_H
#define OUTPUT_CIRCUIT_H

#include "minibem.h"

/* In farads, of the conductors `row` and `column`. */
typedef double CapacitanceForm(const minibem_run *run, int64_t row, int64_t column);

CapacitanceForm maxwell_entry;

/* The capacitor between two conductors, -C_ij; on the diagonal that to infinity, sum_j C_ij. */
CapacitanceForm circuit_entry;

/* An exact C is symmetric, and no capacitor of its circuit is negative. Each figure is the worst
 * violation, relative to sqrt(C_ii C_jj). */
typedef struct {
  double asymmetry, wrong_sign;
} CircuitCheck;

CircuitCheck circuit_check(const minibem_run *run);

#endif
