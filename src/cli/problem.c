#include "cli/problem.h"

#include "cli/points.h"
#include "cli/values.h"
#include "cli/world.h"
#include "output/json.h"
#include "output/names.h"
#include "runtime/checksum.h"

#include <math.h>
#include <string.h>

static double get_number_or_default(const json_t *values, const char *name, double fallback) {
  return json_at(values, name) ? number_at(values, name) : fallback;
}

minibem_problem problem_outline(const json_t *values) {
  static const minibem_source wave = {MINIBEM_PLANE_WAVE, {0, 0, 1}};
  double speed = get_number_or_default(values, "sound-speed", 1),
         density = get_number_or_default(values, "density", 1);
  return (minibem_problem){
      .kind = choice_index(problem_names, string_at(values, "problem")),
      .conductors_by_group = !strcmp(string_at(values, "conductors"), "groups"),
      .sound_speed = speed,
      .density = density,
      .inner_sound_speed = get_number_or_default(values, "inner-sound-speed", speed),
      .inner_density = get_number_or_default(values, "inner-density", density),
      .source_count = 1,
      .sources = &wave};
}

Status load_mesh(MPI_Comm comm, const json_t *values, minibem_mesh **mesh) {
  const json_t *weld = json_at(values, "weld-tolerance");
  minibem_mesh_options options = {unit_metres[choice_index(unit_names, string_at(values, "unit"))],
                                  weld != NULL, .weld_tolerance = json_number_value(weld)};
  return minibem_mesh_load_with_options(comm, string_at(values, "mesh"), &options, mesh);
}

static void append_vectors(Points *points, const json_t *list, Pool *pool) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    Vec3 vector = {0};
    json_unpack(json_array_get(list, i), "[FFF]", &vector.x, &vector.y, &vector.z);
    POOL_APPEND(pool, points->positions, points->count, vector);
  }
}

/* Each circle starts on the plane's first axis, and turns toward its second. */
static void append_circles(Points *directions, Options *options) {
  const json_t *planes = option_value(options, "polar");
  size_t steps = (size_t)option_number(options, "polar-steps");
  for (size_t i = 0; i < json_array_size(planes) * steps; i++) {
    const char *plane = json_string_value(json_array_get(planes, i / steps));
    double angle = 2 * M_PI * (double)(i % steps) / (double)steps, xyz[3] = {0};
    for (int k = 0; k < 2; k++) {
      double part = k == 0 ? cos(angle) : sin(angle);
      xyz[plane[k] - 'x'] = fabs(part) < 1e-15 ? 0 : part; /* pi is rounded */
    }
    POOL_APPEND(&options->pool, directions->positions, directions->count, vec3_from(xyz));
  }
}

Status problem_from(Options *options, minibem_problem *problem) {
  Pool *pool = &options->pool;
  const json_t *texts = option_value(options, "source");
  minibem_source *sources = pool_alloc(pool, json_array_size(texts), sizeof *sources);
  Points points = {0}, directions = {0};
  append_vectors(&directions, option_value(options, "direction"), pool);
  append_circles(&directions, options);
  append_vectors(&points, option_value(options, "point"), pool);
  Status status = pool_status(pool);
  for (size_t i = 0; i < json_array_size(texts) && !status; i++)
    status = parse_source_text(json_string_value(json_array_get(texts, i)), &sources[i]);
  status = synchronize_world(status);
  if (!status && option_value(options, "points"))
    status = read_points(&points, option_text(options, "points"), pool);
  *problem = problem_outline(options->values);
  problem->source_count = (int)json_array_size(texts);
  problem->sources = sources;
  problem->point_count = points.count;
  problem->points = (const double *)points.positions;
  problem->direction_count = directions.count;
  problem->directions = (const double *)directions.positions;
  uint64_t checksum = update_checksum(0, points.positions, points.count * sizeof(Vec3));
  return check_consistency(status, checksum, "the point list of --points");
}
