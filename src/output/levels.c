#include "output/levels.h"

#include "output/names.h"

Field field_of(const minibem_problem *problem, const minibem_run *run, FieldKind kind) {
  if (kind == PRESSURE)
    return (Field){"pressure", "Pa", problem->point_count, (const double complex *)run->pressure};
  return (Field){"far_field", "Pa m", problem->direction_count,
                 (const double complex *)run->far_field};
}

Vec3 field_place(const minibem_problem *problem, FieldKind kind, int64_t index) {
  return kind == PRESSURE ? vec3_from(problem->points + 3 * index)
                          : vec3_unit(vec3_from(problem->directions + 3 * index));
}

double pressure_level(const Results *results, double complex amplitude) {
  return 20 * log10(cabs(amplitude) / M_SQRT2 / results->reference_pressure);
}

double target_strength(const minibem_problem *problem, int vector, double complex far_field) {
  bool applies = !problem->velocity && problem->sources[vector].kind == MINIBEM_PLANE_WAVE;
  return applies ? 20 * log10(cabs(far_field)) : NAN;
}

SourceName source_name(const minibem_problem *problem, int vector) {
  SourceName name = {"velocity"};
  if (problem->source_count == 0)
    return name;
  const minibem_source *source = &problem->sources[vector];
  snprintf(name.text, sizeof name.text, "%s:%.9g,%.9g,%.9g%s", source_names[source->kind],
           source->vector[0], source->vector[1], source->vector[2],
           problem->velocity ? " and velocity" : "");
  return name;
}
