#include "physics/formulation.h"

#include "mesh/validation.h"

#include "physics/solids.h"

/* Below the bodies' first resonance, the value alone makes the equation uniquely solvable. Past
 * this fraction of it, the iterations begin to rise. */
static const double SAFE_FRACTION = 0.7;

/* Within this factor of the outer density, a body may scatter so weakly that the errors of the
 * total pressure would exceed its field. */
static const double WEAK_CONTRAST = 2;

/* The scattered field's right-hand side is a difference, as small as the contrast but with the
 * errors of the entries. A smaller contrast than this counts as none. */
static const double MIN_CONTRAST = 1e-5;

/* A small body scatters a dipole's far field, which is weaker by ka than what the errors of its
 * dipoles radiate, and by (ka)^2 than what those of its sources do. Below this ka, the tolerance
 * follows; and no answer is given if the tightest would act like one looser than the last. */
static const double SMALL_BODY = 0.1, MIN_TOLERANCE = 1e-10, MAX_EFFECTIVE_TOLERANCE = 1e-3;

static double sum_areas(const Mesh *mesh) {
  double area = 0;
  for (Index t = 0; t < mesh->triangle_count; t++)
    area += mesh_area(mesh, t);
  return area;
}

static double get_mean_edge(const Mesh *mesh) {
  return sqrt(sum_areas(mesh) / mesh->triangle_count * 4 / sqrt(3));
}

/* The length over which the pressure changes. Times dp/dn, it gives the size of a value. */
static double get_field_length(const Mesh *mesh, double wavenumber) {
  return 1 / fmax(wavenumber, 2 / box_diameter(mesh->box));
}

/* Returns sqrt(L min(L, 4 h)), with L the field length and h the mean edge. It scales the normal
 * derivative, so that both terms of a block have similar magnitudes, near and far. */
static double get_mixed_length(const Mesh *mesh, double wavenumber) {
  double length = get_field_length(mesh, wavenumber);
  return sqrt(length * fmin(length, 4 * get_mean_edge(mesh)));
}

Status define_operator(Discretization *bem, minibem_operator_kind kind, double wavenumber) {
  double length = kind == MINIBEM_V ? 1 : get_mixed_length(bem->mesh, wavenumber);
  Domain domain = {.wavenumber = wavenumber};
  if (kind != MINIBEM_V)
    domain.trial[NORMAL_DERIVATIVE] = (Term){BASIS_P1, length};
  if (kind != MINIBEM_D)
    (kind == MINIBEM_K ? domain.test : domain.trial)[VALUE] = (Term){BASIS_P0, 1};
  Status status = kind >= MINIBEM_D ? mesh_is_solid(bem->mesh, "the operator D") : MINIBEM_OK;
  return status ? status : define_matrix(bem, &domain, 1);
}

/* A single layer. Above the resonances, the test space adds i / k times the normal derivative. */
static Status formulate_soft(Formulation *formulation, Discretization *bem, double wavenumber,
                             bool resonant) {
  Domain domain = {wavenumber, .trial = {{BASIS_P0, 1}}};
  formulation->name = resonant ? "combined field" : "single layer";
  if (resonant) {
    domain.test[VALUE] = domain.trial[VALUE];
    domain.test[NORMAL_DERIVATIVE] = (Term){BASIS_P0, I / wavenumber};
    domain.approach = -1;
  }
  return define_matrix(bem, &domain, 1);
}

/* A double layer, and the single layer that the impedance ties to it. Tested as for `soft`. */
static Status formulate_hard(Formulation *formulation, Discretization *bem,
                             const minibem_problem *problem, double wavenumber, bool resonant,
                             Pool *pool) {
  const Mesh *mesh = bem->mesh;
  double length = get_field_length(mesh, wavenumber);
  Domain domain = {
      wavenumber, {[NORMAL_DERIVATIVE] = {BASIS_P1, length}}, {{BASIS_P1, 1}}, .approach = -1};
  formulation->name = resonant ? "Burton-Miller" : "double layer";
  if (resonant) {
    domain.test[NORMAL_DERIVATIVE] = (Term){BASIS_P1, I / wavenumber};
    formulation->cancellation = 1 / (wavenumber * get_mean_edge(mesh));
  }
  double complex *factor = pool_alloc(pool, mesh->group_count, sizeof *factor);
  Status status = synchronize_pool(bem->context, pool);
  for (Index g = 0; !status && problem->admittance && g < mesh->group_count; g++) {
    factor[g] = length * I * wavenumber * problem->sound_speed * problem->density *
                ((const double complex *)problem->admittance)[g];
    if (factor[g] != 0) {
      domain.trial[VALUE] = (Term){BASIS_P1, 1};
      domain.group_factor = factor;
    }
  }
  return status ? status : define_matrix(bem, &domain, 1);
}

/* A Calderon block for the outside, and one for the bodies in which the density ratio r scales
 * dp/dn. The factors keep the sums of their V and of their D near 1, whatever r is. */
static Status formulate_transmission(Formulation *formulation, Discretization *bem,
                                     const minibem_problem *problem, double wavenumber) {
  double r = problem->inner_density / problem->density;
  double length = get_mixed_length(bem->mesh, wavenumber);
  double value = 1 / sqrt(1 + r);
  double derivative = length / sqrt(1 + 1 / r);
  Domain domains[2] = {{wavenumber, .trial = {{BASIS_P0, value}, {BASIS_P1, derivative}}},
                       {wavenumber * problem->sound_speed / problem->inner_sound_speed,
                        {{BASIS_P0, value * sqrt(r)}, {BASIS_P1, derivative / sqrt(r)}},
                        .within_solids = bem->mesh->body_count > 1}};
  double contrast = fmax(fabs(r - 1), fabs(problem->inner_sound_speed / problem->sound_speed - 1));
  *formulation = (Formulation){"PMCHWT", 1 / fmax(contrast, MIN_CONTRAST),
                               r < WEAK_CONTRAST && 1 / r < WEAK_CONTRAST, -sqrt(r)};
  Status status = synchronize_status(
      bem->context->comm,
      bem->solid ? MINIBEM_OK : number_solids(bem->mesh, &bem->solid, &bem->pool));
  return status ? status : define_matrix(bem, domains, 2);
}

Status tighten_for_small_bodies(const Mesh *mesh, const minibem_problem *problem, double wavenumber,
                                double *tolerance) {
  if (problem->kind == MINIBEM_SOFT || problem->source_count == 0)
    return MINIBEM_OK;
  double ka = wavenumber * sqrt(sum_areas(mesh) / (4 * M_PI * mesh->body_count));
  double weakness = pow(fmin(1, ka / SMALL_BODY), problem->kind == MINIBEM_HARD ? 1 : 2);
  *tolerance = fmax(*tolerance * weakness, MIN_TOLERANCE);
  if (MIN_TOLERANCE / weakness <= MAX_EFFECTIVE_TOLERANCE)
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT,
                   "ka = %.2g is too small: the rounding error would exceed the scattered field; "
                   "check the mesh's unit and the frequency",
                   ka);
}

Status formulate(Formulation *formulation, Discretization *bem, const minibem_problem *problem,
                 double wavenumber, Pool *pool) {
  *formulation = (Formulation){0};
  Status status = MINIBEM_OK;
  if (!(bem->first_resonance > 0))
    status = bound_first_resonance(bem->mesh, &bem->first_resonance);
  status = synchronize_status(bem->context->comm, status);
  bool resonant = wavenumber > SAFE_FRACTION * bem->first_resonance;
  return status                          ? status
         : problem->kind == MINIBEM_SOFT ? formulate_soft(formulation, bem, wavenumber, resonant)
         : problem->kind == MINIBEM_HARD
             ? formulate_hard(formulation, bem, problem, wavenumber, resonant, pool)
             : formulate_transmission(formulation, bem, problem, wavenumber);
}
