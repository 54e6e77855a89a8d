#include "refinement/refine.h"

#include "base/clock.h"
#include "driver/solve.h"
#include "mesh/bisect.h"
#include "mesh/validation.h"
#include "physics/problem.h"

#include <string.h>

/* No matrix of a mesh that just resolves its wavelength gets by with less for each triangle. */
enum { MIN_TRIANGLE_BYTES = 4000 };

static bool have_same_triangles(const Mesh *a, const Mesh *b) {
  return a->triangle_count == b->triangle_count && a->vertex_count == b->vertex_count &&
         (a->triangle_count == 0 ||
          (!memcmp(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles) &&
           !memcmp((const char *)a->vertices, (const char *)b->vertices,
                   a->vertex_count * sizeof(Vec3))));
}

/* Takes `fine` over. If the job already has such a mesh, it keeps that, and its trees. */
static void adopt_mesh(Refinement *refinement, Discretization *bem, Mesh *fine) {
  if (have_same_triangles(&refinement->mesh, fine)) {
    mesh_free(fine);
    return;
  }
  clear_discretization(bem);
  mesh_free(&refinement->mesh);
  refinement->mesh = *fine;
  bem->mesh = fine->triangle_count ? &refinement->mesh : refinement->given;
}

static double get_shortest_wavelength(const minibem_problem *problem, double wavenumber) {
  bool slower =
      problem->kind == MINIBEM_TRANSMISSION && problem->inner_sound_speed < problem->sound_speed;
  return 2 * M_PI / wavenumber * (slower ? problem->inner_sound_speed / problem->sound_speed : 1);
}

/* Puts the likely cause before the present message. */
static Status prepend_unit_hint(Status status, const Mesh *mesh, double wavelength) {
  double size = box_diameter(mesh->box);
  return set_error(status,
                   "the mesh is %.3g m across, which is %.3g wavelengths: check its unit and the "
                   "frequency. Refined for them, %s",
                   size, size / wavelength, minibem_message());
}

static Status resolve_wavelength(const ParallelContext *context, const Mesh *mesh,
                                 const minibem_problem *problem, double wavenumber, Mesh *fine) {
  double wavelength = get_shortest_wavelength(problem, wavenumber);
  double limit = wavelength / MINIBEM_EDGES_PER_WAVELENGTH;
  SCOPED_POOL(scratch);
  bool *driven = pool_alloc(&scratch, mesh->group_count, sizeof *driven);
  for (Index g = 0; driven && problem->kind == MINIBEM_HARD && g < mesh->group_count; g++)
    driven[g] = (problem->velocity && ((const double complex *)problem->velocity)[g] != 0) ||
                (problem->admittance && ((const double complex *)problem->admittance)[g] != 0);
  double fitting = context->rank_count * get_available_bytes(context) / MIN_TRIANGLE_BYTES;
  int64_t max_count = MAX((int64_t)fitting, mesh->triangle_count);
  double count = ceil(mesh_shortened_count(mesh, limit));
  Status status = driven ? mesh_check_size(count, max_count) : pool_status(&scratch);
  if (!status)
    status = mesh_shorten(mesh, (Sizing){limit, driven}, max_count, fine);
  status = synchronize_status(context->comm, status);
  return status && count > MESH_LIMIT ? prepend_unit_hint(MINIBEM_BAD_INPUT, mesh, wavelength)
                                      : status;
}

static Status refine(Refinement *refinement, Discretization *bem, const minibem_problem *problem,
                     double wavenumber, minibem_run *run) {
  if (!bem->settings.refine)
    return MINIBEM_OK;
  const Mesh *given = refinement->given;
  double start = wall_time();
  Mesh fine = {0};
  Status status = problem->kind == MINIBEM_CAPACITANCE
                      ? adapt_to_charges(bem, given, problem, &fine, &run->discretisation_error)
                      : resolve_wavelength(bem->context, given, problem, wavenumber, &fine);
  if (status)
    mesh_free(&fine);
  adopt_mesh(refinement, bem, &fine);
  run->seconds.refinement = allreduce_max(bem->context, wall_time() - start);
  return status;
}

Status refine_and_define(Refinement *refinement, Discretization *bem,
                         const minibem_problem *problem, double wavenumber, Pool *pool) {
  Status status = refine(refinement, bem, problem, wavenumber, &(minibem_run){0});
  Model model = {bem, problem, wavenumber, .pool = *pool};
  if (!status)
    status = get_physics(problem)->define_equations(&model);
  *pool = model.pool;
  return status;
}

Status refine_and_solve(Refinement *refinement, Discretization *bem, const minibem_problem *problem,
                        double wavenumber, minibem_run *run) {
  const Mesh *given = refinement->given;
  bool is_static = problem->kind == MINIBEM_CAPACITANCE;
  double wavelength = is_static ? INFINITY : get_shortest_wavelength(problem, wavenumber);
  Status status = refine(refinement, bem, problem, wavenumber, run);
  if (!status)
    status = solve_problem(bem, problem, wavenumber, false, run);
  if (status == MINIBEM_NO_RESOURCES && bem->settings.refine &&
      MINIBEM_EDGES_PER_WAVELENGTH * mesh_longest_edge(given) > wavelength)
    return prepend_unit_hint(status, given, wavelength);
  if (status == MINIBEM_INVALID && problem->kind == MINIBEM_SOFT)
    return append_contact_hint(given);
  if (!status && run->discretisation_error > bem->settings.accuracy)
    return set_error(
        MINIBEM_INVALID,
        "refinement did not converge: the estimated error is %.2g on %d triangles, and the "
        "accuracy %g",
        run->discretisation_error, bem->mesh->triangle_count, bem->settings.accuracy);
  return status;
}
