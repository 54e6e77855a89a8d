#include "physics/incident.h"

#include "mesh/inside.h"
#include "physics/direct.h"
#include "physics/field.h"

/* Right-hand sides are cheap, and so get a tighter tolerance than the matrix. */
static const double MARGIN = 20;

/* Each step takes a smooth function's error down by about (kh)^2 / 16. */
enum { PROJECTION_STEPS = 4 };

static Vec3 get_wave_vector(const minibem_source *source, double wavenumber) {
  return vec3_scale(wavenumber, vec3_unit(vec3_from(source->vector)));
}

double complex evaluate_incident_field(const minibem_source *source, double wavenumber,
                                       Vec3 point) {
  if (source->kind == MINIBEM_PLANE_WAVE)
    return cexp(I * vec3_dot(get_wave_vector(source, wavenumber), point));
  double r = vec3_distance(point, vec3_from(source->vector));
  return cexp(I * wavenumber * r) / (4 * M_PI * r);
}

static Status test_point_source(const Discretization *bem, Integral integral, Vec3 at,
                                double complex *values) {
  bool inside = false;
  at = move_off_surface(bem, at);
  Status status = mesh_encloses(bem->mesh, 1, &at, &inside);
  if (inside)
    status = set_error(MINIBEM_BAD_INPUT, "the source at (%g, %g, %g) is inside a body", at.x, at.y,
                       at.z);
  status = synchronize_status(bem->context->comm, status);
  integral.space[TRIAL] = &(Space){{{BASIS_P0, 1}}, .points = &at, .count = 1, &(Index){0}};
  return status ? status
                : multiply_directly(bem->context, integral, box_with(bem->mesh->box, at), 1,
                                    (double[]){1, 0}, (double *)values);
}

Status test_incident_field(const Discretization *bem, const minibem_problem *problem,
                           const Space *space, double complex *values) {
  Integral integral = {{space, space},
                       bem->matrix.integral->wavenumber,
                       .tolerance = bem->settings.tolerance / MARGIN};
  Status status = MINIBEM_OK;
  for (int s = 0; !status && s < problem->source_count; s++, values += space->count) {
    const minibem_source *source = &problem->sources[s];
    Vec3 wave = get_wave_vector(source, integral.wavenumber);
    status = source->kind == MINIBEM_POINT_SOURCE
                 ? test_point_source(bem, integral, vec3_from(source->vector), values)
                 : integrate_plane_waves(bem->context, integral, bem->mesh->box, 1, &wave, 1, NULL,
                                         (double *)values);
  }
  return status;
}

/* The mean, weighted by P1 function i, of the function with the given P1 coefficients. */
static double complex compute_p1_mean(const Space *space, Index i, const double complex *heights) {
  const Mesh *mesh = space->mesh;
  const Index *support = NULL;
  double complex sum = 0;
  for (Index e = space_support(space, i, &support); e-- > 0;) {
    Element triangle = space_element(space, support[e]);
    double complex corners = heights[i];
    for (int k = 0; k < 3; k++)
      corners += heights[space->place[mesh->triangle_count + mesh->triangles[support[e]][k]]];
    sum += element_area(&triangle) / 12 * corners;
  }
  return sum / space_measure(space, i);
}

/* The potential of the unknowns is the double layer of p less the single layer of dp/dn. Both are
 * projected in L2: interpolated values would be too large by (kh)^2 / 16. */
Status project_incident_field(const Discretization *bem, const minibem_problem *problem,
                              double complex *q) {
  const Space *trial = get_space(bem, TRIAL);
  Space dual = *trial;
  dual.term[VALUE] = (Term){BASIS_P1, 1 / trial->term[NORMAL_DERIVATIVE].factor};
  dual.term[NORMAL_DERIVATIVE] = (Term){BASIS_P0, -1 / trial->term[VALUE].factor};
  size_t n = trial->count;
  SCOPED_POOL(pool);
  double complex *heights = pool_alloc(&pool, 2 * n, sizeof *heights);
  Status status = synchronize_pool(bem->context, &pool);
  if (!status)
    status = test_incident_field(bem, problem, &dual, q);
  for (double complex *means = q; !status && means < q + problem->source_count * n; means += n) {
    const double complex *old = means;
    for (int step = 0; step < PROJECTION_STEPS; step++) {
      double complex *next = heights + step % 2 * n;
#pragma omp parallel for
      for (Index i = 0; i < trial->count; i++)
        next[i] =
            is_p1_function(trial, i) ? old[i] + means[i] - compute_p1_mean(trial, i, old) : old[i];
      old = next;
    }
    for (Index i = 0; i < trial->count; i++)
      means[i] = old[i] * space_measure(trial, i);
  }
  return status;
}
