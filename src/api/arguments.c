#include "api/arguments.h"

#include "mesh/mesh.h"
#include "product/modes.h"

enum { MAX_ITERATIONS = 1000000, MAX_VECTORS = 10000, MAX_POINTS = 1 << 29 };

/* Beyond so many sizes of the mesh, rounding would blur the phases across it. */
static const double MAX_RELATIVE_DISTANCE = 1e9;

static Status check_range(const char *what, double value, double low, double high) {
  if (value >= low && value <= high)
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT, "%s must be from %.10g to %.10g, not %.10g", what, low, high,
                   value);
}

Status check_device(const minibem_settings *settings, minibem_strategy strategy) {
  const char *conflict = settings->matrix > MINIBEM_DENSE        ? "compressed or blas storage"
                         : strategy.exchange == MINIBEM_NEIGHBOR ? "a neighbour exchange"
                                                                 : NULL;
  if (settings->device && conflict)
    return set_error(MINIBEM_BAD_INPUT,
                     "a device needs dense storage and an allreduce, and cannot run %s", conflict);
  return check_range("the device", settings->device, 0, MINIBEM_EMULATED);
}

static Status check_strategy(minibem_strategy strategy) {
  return check_range("the mode", strategy.mode, 0, mode_count - 1) ||
                 check_range("the exchange", strategy.exchange, 0, MINIBEM_NEIGHBOR) ||
                 check_range("the packing", strategy.packing, 0, MINIBEM_THREADS) ||
                 check_range("the algorithm", strategy.algorithm, 0, MINIBEM_RABENSEIFNER) ||
                 check_range("the number of compute tasks", strategy.compute_tasks, 0,
                             MAX_ITERATIONS) ||
                 check_range("the number of chunks", strategy.chunks, 0, MINIBEM_MAX_CHUNKS) ||
                 check_range("the number of groups", strategy.groups, 0, MAX_VECTORS)
             ? MINIBEM_BAD_INPUT
             : MINIBEM_OK;
}

Status check_settings(const minibem_settings *settings) {
  if (check_range("the tolerance", settings->tolerance, 1e-10, 1e-2) ||
      check_range("the kind of matrix", settings->matrix, 0, MINIBEM_BLAS) ||
      (settings->refine && check_range("the accuracy", settings->accuracy, 1e-5, 0.1)) ||
      check_device(settings, settings->strategy) ||
      check_range("max_iterations", settings->max_iterations, 1, MAX_ITERATIONS))
    return MINIBEM_BAD_INPUT;
  return check_strategy(settings->strategy);
}

static Status check_direction(const char *what, const double *xyz) {
  double length = vec3_norm(vec3_from(xyz));
  if (isfinite(length) && length > 0)
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT,
                   "%s (%g, %g, %g) must have a length that is finite and not zero", what, xyz[0],
                   xyz[1], xyz[2]);
}

static Status check_point(const char *what, const double *xyz, const Mesh *mesh) {
  if (vec3_distance(vec3_from(xyz), mesh->box.low) <=
      MAX_RELATIVE_DISTANCE * box_diameter(mesh->box))
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT,
                   "%s (%g, %g, %g) must be finite, and within %g times the mesh's size of it",
                   what, xyz[0], xyz[1], xyz[2], MAX_RELATIVE_DISTANCE);
}

static Status check_source(const minibem_source *source, const minibem_problem *problem,
                           const Mesh *mesh) {
  const double *xyz = source->vector;
  if (check_range("the kind of source", source->kind, 0, MINIBEM_POINT_SOURCE))
    return MINIBEM_BAD_INPUT;
  if (source->kind == MINIBEM_PLANE_WAVE)
    return check_direction("the source", xyz);
  for (int64_t i = 0; i < problem->point_count; i++)
    if (vec3_distance(vec3_from(xyz), vec3_from(problem->points + 3 * i)) == 0)
      return set_error(MINIBEM_BAD_INPUT,
                       "the point (%g, %g, %g) is on a source, where the pressure is infinite",
                       xyz[0], xyz[1], xyz[2]);
  return check_point("the source", xyz, mesh);
}

Status check_wavenumber(double wavenumber) {
  return check_range("the wavenumber", wavenumber, 1e-12, 1e12);
}

static Status check_media(const minibem_problem *problem, const Mesh *mesh) {
  if (check_range("the sound speed", problem->sound_speed, 1e-6, 1e9) ||
      check_range("the density", problem->density, 1e-9, 1e9))
    return MINIBEM_BAD_INPUT;
  if (problem->kind == MINIBEM_TRANSMISSION)
    return check_range("the inner sound speed", problem->inner_sound_speed, 1e-6, 1e9) ||
                   check_range("the inner density", problem->inner_density, 1e-9, 1e9)
               ? MINIBEM_BAD_INPUT
               : MINIBEM_OK;
  for (Index i = 0; i < 2 * mesh->group_count; i++)
    if ((problem->velocity && check_range("a velocity", problem->velocity[i], -1e30, 1e30)) ||
        (problem->admittance &&
         check_range("1 / an impedance", problem->admittance[i], -1e30, 1e30)))
      return MINIBEM_BAD_INPUT;
  return MINIBEM_OK;
}

Status check_problem(const minibem_problem *problem, const minibem_mesh *mesh) {
  bool needs_source =
      problem->kind != MINIBEM_CAPACITANCE && (problem->kind != MINIBEM_HARD || !problem->velocity);
  if (check_range("the kind of problem", problem->kind, 0, MINIBEM_TRANSMISSION) ||
      check_range("the number of sources", problem->source_count, needs_source, MAX_VECTORS) ||
      check_range("the number of points", (double)problem->point_count, 0, MAX_POINTS) ||
      check_range("the number of directions", (double)problem->direction_count, 0, MAX_POINTS) ||
      (problem->kind >= MINIBEM_HARD && check_media(problem, mesh)))
    return MINIBEM_BAD_INPUT;
  if ((problem->source_count && !problem->sources) || (problem->point_count && !problem->points) ||
      (problem->direction_count && !problem->directions))
    return set_error(MINIBEM_BAD_INPUT,
                     "problem.sources, .points or .directions is NULL, but its count is not 0");
  Status status = MINIBEM_OK;
  for (int64_t i = 0; !status && i < problem->point_count; i++)
    status = check_point("the point", problem->points + 3 * i, mesh);
  for (int64_t i = 0; !status && i < problem->direction_count; i++)
    status = check_direction("the direction", problem->directions + 3 * i);
  for (int s = 0; !status && s < problem->source_count; s++)
    status = check_source(&problem->sources[s], problem, mesh);
  return status;
}

Status check_benchmark(const minibem_benchmark *benchmark) {
  if (check_range("the operator", benchmark->kind, 0, MINIBEM_CALDERON) ||
      (benchmark->wavenumber != 0 && check_wavenumber(benchmark->wavenumber)) ||
      check_range("the duration", benchmark->duration, 0, 1e6) ||
      check_range("the number of iterations", (double)benchmark->iterations, 0, MAX_ITERATIONS) ||
      check_range("the number of products", benchmark->products,
                  !benchmark->duration && !benchmark->iterations, MAX_ITERATIONS) ||
      check_range("the number of vectors", benchmark->vectors, 1, MAX_VECTORS) ||
      check_range("the number of strategies", benchmark->strategy_count, 1, 1000))
    return MINIBEM_BAD_INPUT;
  if (benchmark->iterations && (benchmark->kind == MINIBEM_K || benchmark->duration))
    return set_error(MINIBEM_BAD_INPUT,
                     "GMRES iterations need a square operator, which K is not, and no duration");
  Status status = MINIBEM_OK;
  for (int s = 0; !status && s < benchmark->strategy_count; s++)
    status = check_strategy(benchmark->strategies[s]);
  return status;
}

Status check_prediction(const minibem_settings *settings, const minibem_timing *timing,
                        const minibem_questions *questions) {
  minibem_benchmark benchmark = {
      timing->kind,    timing->wavenumber,        1,
      timing->vectors, questions->strategy_count, .strategies = questions->strategies};
  if (!settings->network)
    return set_error(MINIBEM_BAD_INPUT, "a prediction needs a network");
  if (check_settings(settings) || check_benchmark(&benchmark) || check_strategy(timing->strategy) ||
      check_range("the timed ranks", timing->ranks, 1, MINIBEM_MAX_PREDICTED_RANKS) ||
      check_range("the ranks on a node", timing->node_ranks, 1, timing->ranks) ||
      check_range("the threads", timing->threads, 1, 1e4) ||
      check_range("the cores", timing->cores, 1e-4, timing->threads) ||
      check_range("the matrix's bytes", (double)timing->matrix_bytes, 1, 1e18) ||
      check_range("the product's seconds", timing->seconds, 1e-9, 1e9) ||
      check_range("questions.threads", questions->threads, 0, 1e4) ||
      check_range("questions.node_ranks", questions->node_ranks, 0, MINIBEM_MAX_PREDICTED_RANKS) ||
      check_range("the number of rank counts", questions->rank_count, 1, 1000))
    return MINIBEM_BAD_INPUT;
  for (int r = 0; r < questions->rank_count; r++)
    if (check_range("the ranks", questions->ranks[r], 1, MINIBEM_MAX_PREDICTED_RANKS))
      return MINIBEM_BAD_INPUT;
  bool serial = timing->strategy.mode == MINIBEM_REFERENCE;
  for (int s = 0; s < questions->strategy_count; s++)
    serial |= questions->strategies[s].mode == MINIBEM_REFERENCE;
  return serial ? set_error(MINIBEM_BAD_INPUT, "the mode reference has no plan to predict from")
                : MINIBEM_OK;
}
