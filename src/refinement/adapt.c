/* Each round solves with every triangle cut into four. What the four charge densities differ by is
 * detail that their parent cannot hold, and its energy is the capacitance gained by the cut. The
 * edges along which the density changes most are then halved. Those that run along a rim or a ridge
 * are spared, so thin strips form there, and few triangles suffice. */
#include "refinement/refine.h"

#include "driver/solve.h"
#include "mesh/bisect.h"
#include "physics/field.h"
#include "physics/problem.h"

enum { MAX_ROUNDS = 30 };

/* Alone, a detail s on a triangle of inradius r causes a potential of about SELF_POTENTIAL_FACTOR r
 * s / eps0. Of the energy of all details, GAINED_FRACTION is gained: the coarse charges adjust to
 * the rest. With these, plates, boxes, wires and rods have estimates a little above their errors.
 */
static const double SELF_POTENTIAL_FACTOR = 0.25, GAINED_FRACTION = 0.6;

/* A round halves the edges that hold this fraction of the error. */
static const double MARKED_FRACTION = 0.8;

/* The last round takes fewer: halving gains at least a third of an edge's error, and it aims a
 * little below the accuracy. */
static const double MIN_GAIN = 1. / 3, TARGET_FRACTION = 0.8;

/* A smaller capacitance to infinity, over the largest entry, is below the residuals of the trial
 * solves, and changes no entry of the Maxwell matrix by as much as the default accuracy. */
static const double MIN_RESOLVED_FRACTION = 1e-4;

/* Of the matrix that gives the details' potentials. */
static const double DETAIL_TOLERANCE = 1e-2;

typedef struct {
  Pool pool;
  const Mesh *mesh;
  Edges edges;
  double *score; /* of each edge: its part of the relative errors */
  double error;
} Round;

/* Of the four quarters of a triangle, under one set of potentials on the conductors. */
typedef struct {
  double density[4];   /* over eps0, less their mean */
  double potential[4]; /* that the details of all triangles cause */
} Detail;

/* The capacitance over eps0 that cutting triangle t gains, and each edge's part in it.
 *
 * The details of needles side by side add up, which only their potential shows. Across a thin gap
 * they cancel, and hide the fringe that is still unresolved; the energy of the detail alone does
 * not. The larger of the two counts. */
static double compute_gain(const Mesh *mesh, Index t, const Detail *detail, double part[3]) {
  const double *s = detail->density, *u = detail->potential;
  double area = mesh_area(mesh, t), perimeter = 0;
  for (int k = 0; k < 3; k++)
    perimeter += vec3_norm(mesh_side(mesh, t, k));
  double length = SELF_POTENTIAL_FACTOR * 2 * area / perimeter;
  double alone = 0, together = 0, part_sum = 0;
  for (int k = 0; k < 4; k++) {
    alone += length * s[k] * s[k] / 4;
    together += GAINED_FRACTION * s[k] * u[k] / 4;
  }
  double energy = fmax(alone, together);
  for (int k = 0; k < 3; k++) {
    double step = s[k] - s[(k + 1) % 3];
    part[k] =
        fmax(length * step * step, GAINED_FRACTION * step * (u[k] - u[(k + 1) % 3])) + energy / 4;
    part_sum += part[k];
  }
  for (int k = 0; k < 3; k++)
    part[k] *= part_sum > 0 ? area * energy / part_sum : 0;
  return area * energy;
}

/* At a rim the error halves with the triangles, so what remains after the cut equals the gain;
 * elsewhere it is less. */
static void accumulate_indicators(Round *round, const Detail *details, double farads,
                                  double accuracy) {
  const Mesh *mesh = round->mesh;
  double error = 0, part[3];
  for (Index t = 0; t < mesh->triangle_count; t++)
    error += compute_gain(mesh, t, &details[t], part) * EPSILON_0 / farads;
  round->error = fmax(round->error, error);
  for (Index t = 0; error > accuracy && t < mesh->triangle_count; t++) {
    compute_gain(mesh, t, &details[t], part);
    for (int k = 0; k < 3; k++)
      round->score[round->edges.of_use[3 * t + k]] += part[k] * EPSILON_0 / farads;
  }
}

/* `details` is [conductor][triangle of the round's mesh]. */
static Status find_details(Discretization *trial, const minibem_run *run, Detail *details,
                           Pool *pool) {
  const Space *space = get_space(trial, TRIAL);
  size_t count = run->conductor_count, n = space->count;
  double *charges = pool_alloc(pool, count, n * sizeof *charges);
  double *potentials = pool_alloc(pool, count, n * sizeof *potentials);
  Status status = synchronize_pool(trial->context, pool);
  for (size_t i = 0; !status && i < count * n; i++) {
    size_t at = i / n * n + space->origin[i % n];
    const double *four = run->on_triangles + at / 4 * 4;
    double density = (four[at % 4] - (four[0] + four[1] + four[2] + four[3]) / 4) / EPSILON_0;
    details[at / 4].density[at % 4] = density;
    charges[i] = density * space_measure(space, (Index)(i % n));
  }
  ClusteredSpace surface = {&trial->tree[TRIAL], space};
  trial->settings.tolerance = DETAIL_TOLERANCE;
  if (!status)
    status = add_field_on_surface(trial, (LayerPotential){surface, 0, (int)count, charges, 1},
                                  surface, (int)count, potentials);
  for (size_t i = 0; !status && i < count * n; i++) {
    size_t at = i / n * n + space->origin[i % n];
    details[at / 4].potential[at % 4] = potentials[i];
  }
  return status;
}

/* Each conductor alone at 1 V, and then all together: across a thin gap, the capacitance to
 * infinity is too small a part of the former to be seen. */
static Status accumulate_all_indicators(Round *round, Discretization *trial, const minibem_run *run,
                                        double accuracy) {
  size_t count = run->conductor_count, n = round->mesh->triangle_count;
  Detail *details = pool_alloc(&round->pool, count, n * sizeof *details);
  Status status = find_details(trial, run, details, &round->pool);
  if (status)
    return status;
  for (size_t c = 0; c < count; c++)
    accumulate_indicators(round, details + c * n, run->farads[c * count + c], accuracy);
  for (size_t i = n; i < count * n; i++)
    for (int k = 0; k < 4; k++) {
      details[i % n].density[k] += details[i].density[k];
      details[i % n].potential[k] += details[i].potential[k];
    }
  double together = 0, largest = 0;
  for (size_t i = 0; i < count * count; i++) {
    together += run->farads[i];
    largest = fmax(largest, run->farads[i]);
  }
  if (count > 1 && together > MIN_RESOLVED_FRACTION * largest)
    accumulate_indicators(round, details, together, accuracy);
  /* Every rank must make the same mesh, whatever its rounding. */
  allreduce_values(trial->context, round->score, round->edges.count, MPI_MAX);
  round->error = allreduce_max(trial->context, round->error);
  return MINIBEM_OK;
}

/* These ignore the requested tolerance and strategy, so that all of them get the same mesh. */
static minibem_settings get_trial_settings(const minibem_settings *requested) {
  return (minibem_settings){.tolerance = fmin(requested->accuracy / 10, 1e-4),
                            .strategy.mode = MINIBEM_SERIALIZED,
                            .max_iterations = 1000,
                            .precondition = true,
                            .surface = true};
}

/* Makes `quartered`, solves on it, and sets the round's error and scores. */
static Status estimate_error(Round *round, const Discretization *bem,
                             const minibem_problem *problem, Mesh *quartered) {
  const ParallelContext *context = bem->context;
  edges_find(&round->edges, round->mesh, &round->pool);
  round->score = pool_alloc(&round->pool, round->edges.count, sizeof *round->score);
  Status status = pool_status(&round->pool);
  if (!status)
    status = mesh_bisect(round->mesh, &round->edges, NULL, quartered);
  status = synchronize_status(context->comm, status);
  SCOPED_POOL(results);
  minibem_run run = {.storage = &results};
  Discretization trial = {context, quartered, .settings = get_trial_settings(&bem->settings)};
  minibem_problem charges = {.conductors_by_group = problem->conductors_by_group};
  if (!status)
    status = solve_problem(&trial, &charges, 0, true, &run);
  /* A rough solution still shows where to refine, and the last solve has its own verdict. */
  if (status <= MINIBEM_INVALID)
    status = accumulate_all_indicators(round, &trial, &run, bem->settings.accuracy);
  clear_discretization(&trial);
  return status;
}

/* `threshold` is a power of two, so symmetric edges whose `score` differs only by rounding are
 * almost always marked together. */
static Status bisect_worst(Round *round, double accuracy, Mesh *finer) {
  Index count = round->edges.count;
  bool *marked = pool_alloc(&round->pool, count, sizeof *marked);
  double total = 0, marked_score = 0;
  for (Index e = 0; e < count; e++)
    total += round->score[e];
  double fraction =
      fmin(MARKED_FRACTION, (1 - TARGET_FRACTION * accuracy / round->error) / MIN_GAIN);
  for (int exponent = ilogb(total) + 1; marked && marked_score < fraction * total; exponent--) {
    double threshold = ldexp(1, exponent);
    marked_score = 0;
    for (Index e = 0; e < count; e++) {
      marked[e] = round->score[e] >= threshold;
      marked_score += marked[e] ? round->score[e] : 0;
    }
  }
  return marked ? mesh_bisect(round->mesh, &round->edges, marked, finer)
                : pool_status(&round->pool);
}

Status adapt_to_charges(const Discretization *bem, const Mesh *given,
                        const minibem_problem *problem, Mesh *fine, double *error) {
  double accuracy = bem->settings.accuracy;
  Status status = MINIBEM_OK;
  bool done = false;
  *fine = (Mesh){0};
  for (int r = 1; !status && !done; r++) {
    Round round = {.mesh = fine->triangle_count ? fine : given};
    Mesh next = {0};
    status = estimate_error(&round, bem, problem, &next);
    done = round.error <= accuracy || r == MAX_ROUNDS;
    if (!status && !done) {
      mesh_free(&next);
      status = synchronize_status(bem->context->comm, bisect_worst(&round, accuracy, &next));
    }
    /* Without the cut, the error is larger by the gain. */
    bool uncut = 2 * round.error <= accuracy;
    *error = uncut ? 2 * round.error : round.error;
    mesh_free(uncut ? &next : fine);
    if (!uncut)
      *fine = next;
    pool_free(&round.pool);
  }
  if (status == MINIBEM_NO_RESOURCES)
    return set_error(status, "%s; to need less, loosen the accuracy %g or turn refinement off",
                     minibem_message(), accuracy);
  return status;
}
