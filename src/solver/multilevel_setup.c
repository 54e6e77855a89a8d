/* The factor of each Haar function, from the geometry of its cluster. */
#include "solver/multilevel.h"

/* Each was chosen for the fewest iterations on spheres, cubes, screens and scanned surfaces, which
 * change by one or two if it is halved. */
static const double DAMPING = 0.8, P1_SMOOTHING = 0.2, SPREAD = 0.3, MIN_ENERGY_FRACTION = 0.2;
static const double P1_WEIGHT = 2; /* against P0, in a space that has both */

/* A unit source, spread evenly over a cluster. */
typedef struct {
  Vec3 centre;
  double area, variance;
  double energy;        /* the mean of 1 / R over all pairs of its points */
  double closed;        /* the fraction of the area on closed surfaces */
  double complex value; /* the mean of the trial space's group factor */
  Index count;          /* of its functions */
} ClusterMoments;

/* The mean of 1 / R over a triangle, in closed form. */
static ClusterMoments compute_triangle_moments(const Element *triangle) {
  ClusterMoments moments = {element_centroid(triangle), .area = element_area(triangle)};
  double side[3];
  for (int k = 0; k < 3; k++)
    side[k] = vec3_norm(element_edge(triangle, k, k + 1));
  double perimeter = side[0] + side[1] + side[2];
  for (int k = 0; k < 3; k++) {
    moments.variance += side[k] * side[k] / 36;
    moments.energy +=
        4 / (3 * side[k]) * log(perimeter / fmax(perimeter - 2 * side[k], 1e-15 * perimeter));
  }
  return moments;
}

/* A P1 function counts as a disc of its own area. */
static ClusterMoments compute_function_moments(const Space *space, BasisType functions, Index i) {
  if (is_p1_function(space, i) != (functions == BASIS_P1))
    return (ClusterMoments){0};
  const Index *support = NULL;
  space_support(space, i, &support);
  ClusterMoments moments;
  if (functions == BASIS_P1) {
    double area = space_measure(space, i);
    moments = (ClusterMoments){space_centre(space, i), area, area / (2 * M_PI),
                               .energy = 16 / (3 * sqrt(M_PI * area))};
  } else {
    Element triangle = space_element(space, support[0]);
    moments = compute_triangle_moments(&triangle);
  }
  moments.count = 1;
  moments.closed = space->mesh->closed[support[0]];
  moments.value = space->group_factor ? space->group_factor[space->mesh->group[support[0]]] : 0;
  return moments;
}

static double complex get_term_factor(const Space *space, int term, BasisType functions) {
  return space->term[term].functions == functions ? space->term[term].factor : 0;
}

/* What the operator makes of a wave with the wavenumber xi along a flat surface. That wave decays
 * away from it at the rate gamma = sqrt(xi^2 - k^2), and V is 1 / (2 gamma). Some damping keeps
 * this finite at xi = k. */
static double complex evaluate_symbol(const BlockList *list, BasisType functions,
                                      const ClusterMoments *moments, double xi) {
  double complex sum = 0;
  for (const Integral *integral = list->integral; integral < list->integral + list->domain_count;
       integral++) {
    const Space *const *space = integral->space;
    double complex k = integral->wavenumber * (1 + DAMPING * I);
    double complex gamma = integral->wavenumber > 0 ? csqrt(xi * xi - k * k) : xi;
    double complex test[2] = {get_term_factor(space[TEST], VALUE, functions),
                              moments->closed * gamma *
                                  get_term_factor(space[TEST], NORMAL_DERIVATIVE, functions)};
    double complex trial[2] = {space[TRIAL]->group_factor
                                   ? moments->value
                                   : get_term_factor(space[TRIAL], VALUE, functions),
                               gamma * get_term_factor(space[TRIAL], NORMAL_DERIVATIVE, functions)};
    sum += (test[VALUE] * trial[VALUE] - test[NORMAL_DERIVATIVE] * trial[NORMAL_DERIVATIVE] +
            integral->approach *
                (test[VALUE] * trial[NORMAL_DERIVATIVE] - test[NORMAL_DERIVATIVE] * trial[VALUE])) *
           conj(gamma) / (2 * creal(gamma * conj(gamma)));
  }
  return sum;
}

/* `energy` is that of unit sources on `area`, which tells their xi. */
static void set_scale(const Multilevel *multilevel, const Layer *layer, Index at,
                      const ClusterMoments *moments, double energy, double area) {
  double xi = 2 * M_PI / (energy * area);
  double complex factor = evaluate_symbol(&multilevel->matrix->list, layer->functions, moments, xi);
  double complex scale = conj(factor) * (area / creal(factor * conj(factor)));
  /* P1 functions are smoother than P0, and take less of the shortest waves. */
  if (layer->functions == BASIS_P1)
    scale *= P1_WEIGHT * (1 + P1_SMOOTHING * xi * xi * moments->area / moments->count);
  for (int part = 0; part < multilevel->component_count; part++)
    layer->scale[(size_t)at * multilevel->component_count + part] =
        (float)(part ? cimag(scale) : creal(scale));
}

static ClusterMoments merge(const Multilevel *multilevel, const Layer *layer, Index middle,
                            ClusterMoments a, ClusterMoments b) {
  layer->area_fraction[middle] = (float)(a.area > 0);
  if (a.area == 0 || b.area == 0)
    return a.area > 0 ? a : b;
  double area = a.area + b.area;
  double p = a.area / area;
  double q = b.area / area;
  Vec3 between = vec3_sub(b.centre, a.centre);
  double distance2 = vec3_dot(between, between);
  double mutual = 1 / sqrt(distance2 + SPREAD * (a.variance + b.variance));
  ClusterMoments both = {vec3_between(a.centre, b.centre, q),
                         area,
                         p * a.variance + q * b.variance + p * q * distance2,
                         p * p * a.energy + q * q * b.energy + 2 * p * q * mutual,
                         p * a.closed + q * b.closed,
                         p * a.value + q * b.value,
                         a.count + b.count};
  /* Where the halves interleave, the estimate of their mutual energy cannot be trusted to cancel.
   */
  double own = a.energy + b.energy;
  layer->area_fraction[middle] = (float)p;
  set_scale(multilevel, layer, middle, &both, fmax(own - 2 * mutual, MIN_ENERGY_FRACTION * own),
            p * b.area);
  return both;
}

/* Merges `count` clouds, of `size` functions each from `first` on, into the first of them. */
static void merge_all(const Multilevel *multilevel, const Layer *layer, ClusterMoments *moments,
                      Index count, Index first, Index size) {
  for (Index half = 1; half < count; half *= 2)
    for (Index i = 0; i + half < count; i += 2 * half)
      moments[i] =
          merge(multilevel, layer, first + (i + half) * size, moments[i], moments[i + half]);
}

static void fill_layer(const Multilevel *multilevel, const Layer *layer, ClusterMoments *tops) {
  const Space *space = multilevel->space;
#pragma omp parallel for
  for (Index slab = 0; slab < multilevel->slab_count; slab++) {
    ClusterMoments moments[STRIP];
    Index first = slab * multilevel->slab;
    Index count = MIN(multilevel->slab, space->count - first);
    for (Index i = 0; i < count; i++)
      moments[i] = compute_function_moments(space, layer->functions, first + i);
    merge_all(multilevel, layer, moments, count, first, 1);
    tops[slab] = moments[0];
  }
  merge_all(multilevel, layer, tops, multilevel->slab_count, 0, multilevel->slab);
  set_scale(multilevel, layer, 0, tops, tops->energy, tops->area);
}

Status create_multilevel(Multilevel *multilevel, const LocalMatrix *matrix, int vector_count,
                         Pool *pool) {

  const Space *space = matrix->list.integral->space[TRIAL];
  int component_count = matrix->list.component_count;
  Index slab = matrix->partition.rows ? matrix->partition.grain : STRIP;
  *multilevel = (Multilevel){matrix,       space,        component_count,
                             vector_count, .slab = slab, (Index)ceil_div(space->count, slab)};
  for (BasisType functions = BASIS_P0; functions <= BASIS_P1; functions += BASIS_P1 - BASIS_P0)
    if (space_has(space, functions))
      multilevel->layers[multilevel->layer_count++] =
          (Layer){functions, pool_alloc(pool, space->count, sizeof(float)),
                  pool_alloc(pool, space->count, component_count * sizeof(float))};
  if (multilevel->layer_count > 1)
    multilevel->fine = pool_alloc(pool, (size_t)2 * vector_count * component_count,
                                  matrix->row_count * sizeof(double));
  multilevel->coarse = pool_alloc(pool, count_coarse_values(multilevel), sizeof(double));
  ClusterMoments *tops = pool_alloc(pool, multilevel->slab_count, sizeof *tops);
  for (int l = 0; l < multilevel->layer_count && !pool->failed; l++)
    fill_layer(multilevel, &multilevel->layers[l], tops);
  pool_release(pool, tops);
  return pool_status(pool);
}
