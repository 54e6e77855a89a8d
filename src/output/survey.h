/* A mesh's parts and faults, as text and in a report. */
#ifndef OUTPUT_SURVEY_H
#define OUTPUT_SURVEY_H

#include "base/pool.h"

#include <jansson.h>
#include <math.h>

/* Its size, repairs, worst triangle and first faults. */
void survey_print(const char *name, const minibem_mesh_info *mesh);

/* A line for each of the first bodies and groups. */
Status survey_print_parts(const minibem_mesh_info *mesh);

void survey_add(json_t *object, const minibem_mesh_info *mesh);

/* The area of each of `count` parts, where `part` has that of each triangle; NULL on failure. */
double *survey_areas(const minibem_mesh_info *mesh, const int32_t *part, int64_t count, Pool *pool);

/* The slower speed of sound. Where there is no inner fluid, the options give it the outer's. */
static inline double survey_speed(const minibem_problem *problem) {
  return fmin(problem->sound_speed, problem->inner_sound_speed);
}

/* The highest frequency that the mesh resolves without refinement. */
static inline double survey_frequency(const minibem_mesh_info *mesh,
                                      const minibem_problem *problem) {
  return survey_speed(problem) / (MINIBEM_EDGES_PER_WAVELENGTH * mesh->longest_edge);
}

#endif
