/* The quantities of sound that a run returns, and their levels in decibels. */
#ifndef OUTPUT_LEVELS_H
#define OUTPUT_LEVELS_H

#include "base/vec3.h"
#include "output/results.h"

typedef enum { PRESSURE, FAR_FIELD, FIELD_KINDS } FieldKind;

typedef struct {
  const char *name, *unit;
  int64_t count;
  const double complex *values; /* [vector][place], or NULL */
} Field;

Field field_of(const minibem_problem *problem, const minibem_run *run, FieldKind kind);

/* Point `index`, or that direction with the length 1. */
Vec3 field_place(const minibem_problem *problem, FieldKind kind, int64_t index);

/* 20 log10 of the root-mean-square pressure over the reference. That of a far field is the level
 * which it extrapolates to at 1 m. */
double pressure_level(const Results *results, double complex amplitude);

/* 20 log10 |f|, in dB re 1 m^2. NaN unless a plane wave is all that drives this vector. */
double target_strength(const minibem_problem *problem, int vector, double complex far_field);

typedef struct {
  char text[96];
} SourceName;

/* What drives a vector, such as "plane:0,0,1" or "velocity". */
SourceName source_name(const minibem_problem *problem, int vector);

#endif
