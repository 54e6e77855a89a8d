/* The inner integral is in closed form, and the outer one adaptive: one cell of it in each lane.
 *
 * Separate triangles are integrated over the smaller. Touching ones need only edges: a term of
 * degree m in length about the shared corner has the mean 2 / (m + 4) times the sum of each
 * triangle's mean potential along the far edge of the other. */
#include "integrals/near.h"

#include "integrals/potential.h"

/* The limits end the work on triangles that cross or overlap, where no rule converges. */
enum { N = GAUSS_POINTS, MAX_DEPTH = 48, MAX_HALVINGS = 20000 };

/* A part of the unit square, which maps to corner `from` + t (along + v across) of the outer
 * element. `along` leads to corner `to`, and `across` from there to the third. */
typedef struct {
  NearPair *pair;
  int8_t outer, from, to, depth;
  bool graded;             /* t = u^2, for an edge that starts on the facet; otherwise t = u */
  real start[2], width[2]; /* in u and in v */
  real allowed;            /* its error */
} Cell;

/* Cells, across the lanes. Lengths are in units of each pair's reach. */
typedef struct {
  int dimension;
  Facet facet;
  Series series;
  Lanes3 along, across;
  Lanes start[2], width[2], graded, slope_weight;
  Lanes sum[KERNELS][3][3][2]; /* [kernel][outer weight: 1, to, the other][density][part] */
  Lanes error[2];
} Batch;

static void load_cells(Batch *batch, const Near *near, const Cell *cells, int count) {
  Lanes phase;
  Lanes turn;
  for (int lane = 0; lane < LANES; lane++) {
    const Cell *cell = &cells[MIN(lane, count - 1)];
    const NearPair *pair = cell->pair;
    const Vec3 *outer = pair->element[cell->outer].corner;
    const Vec3 *inner = pair->element[!cell->outer].corner;
    for (int k = 0, at = pair->apex[!cell->outer]; k < 3; k++, at = at == 2 ? 0 : at + 1)
      lanes3_set(&batch->facet.corner[k], lane,
                 vec3_scale(pair->by_reach, vec3_sub(inner[at], outer[cell->from])));
    lanes3_set(&batch->along, lane,
               vec3_scale(pair->by_reach, vec3_sub(outer[cell->to], outer[cell->from])));
    lanes3_set(
        &batch->across, lane,
        vec3_scale(pair->by_reach, vec3_sub(outer[3 - cell->from - cell->to], outer[cell->to])));
    for (int axis = 0; axis < 2; axis++) {
      lane_set(&batch->start[axis], lane, cell->start[axis]);
      lane_set(&batch->width[axis], lane, cell->width[axis]);
    }
    lane_set(&batch->graded, lane, cell->graded);
    lane_set(&batch->slope_weight, lane, pair->slope_weight);
    lane_set(&turn, lane, cell->to == (cell->from + 1) % 3 ? 1 : -1);
    lane_set(&phase, lane, near->wavenumber / pair->by_reach);
  }
  Lanes3 normal = lanes3_cross(batch->along, batch->across);
  normal =
      lanes3_scale(turn * lanes_inverse_root(lanes3_dot(normal, normal) + TINY * TINY), normal);
  facet_complete(&batch->facet, normal, near->hats || near->slopes);

  Series *series = &batch->series;
  Lanes coefficient = lanes_of(1);
  int n = 0;
  for (; n % 2 == 0 || (n < MAX_TERMS - 1 && lanes_largest(coefficient) > near->tolerance); n++) {
    series->coefficient[n] = n % 4 < 2 ? coefficient : -coefficient;
    coefficient *= phase * (1 / (real)(n + 1));
  }
  series->terms = n;
}

/* Gauss's error is the Legendre coefficient of degree 2N. Extrapolate to it, cautiously, from the
 * decay of the last four that the samples show; a weak singularity may hide beneath that decay. */
static Lanes error_of(const LineRule *rule, const Lanes samples[N]) {
  Lanes tail[4] = {{0}};
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < N; i++)
      tail[j] += (real)rule->tail[j][i] * samples[i];
  Lanes last = lanes_abs(tail[0]) + lanes_abs(tail[1]);
  Lanes decay = last / (lanes_max(last, lanes_abs(tail[2]) + lanes_abs(tail[3])) + TINY);
  return (real)0.2 * last * lanes_max(decay * decay, lanes_of((real)0.03));
}

/* The hats are on the element whose slope is taken, be it the inner one or the outer. */
static inline bool serves_k(int kernel, int outer_weight, int density) {
  return kernel == DOUBLE_LAYER ? outer_weight == 0 : kernel == POINT_SLOPE && density == 0;
}

/* Adds one point to the sums. Returns what is watched for errors: the real parts, which have the
 * singularities, in a mixture in which they do not cancel. */
ALWAYS_INLINE Lanes add_point(Batch *batch, bool hats, bool slopes, bool plain_k, Lanes u, Lanes v,
                              real weight) {
  bool area = batch->dimension == 2;
  Lanes stretch = 1 + batch->graded * (u - 1);
  Lanes t = u * stretch;
  Lanes jacobian = (area ? 2 * u : stretch + batch->graded * u) * batch->width[0] *
                   batch->width[1] * batch->facet.by_area;
  Potentials value = {{{{{0}}}}};
  facet_potentials(&batch->facet, &batch->series, hats, slopes,
                   lanes3_mix(t, batch->along, t * v, batch->across), value);
  Lanes outer[3] = {lanes_of(1), t - t * v, area ? t * v : 1 - t};
  int kernels = slopes ? KERNELS : 1;
  int sums = hats ? 9 : 1;
  UNROLL
  for (int part = 0; part < 2; part++) {
    UNROLL
    for (int kernel = 0; kernel < kernels; kernel++) {
      UNROLL
      for (int i = 0; i < sums; i++)
        if (!plain_k || serves_k(kernel, i / 3, i % 3))
          batch->sum[kernel][i / 3][i % 3][part] +=
              weight * jacobian * outer[i / 3] * value[kernel][i % 3][i >= 3][part];
    }
    if (batch->series.terms == 1) /* there is no wave */
      break;
  }
  return jacobian * (value[SINGLE_LAYER][0][0][0] +
                     batch->slope_weight * ((real)0.5 * value[DOUBLE_LAYER][0][0][0] +
                                            (real)0.3 * value[POINT_SLOPE][0][0][0]));
}

ALWAYS_INLINE void integrate_cells(Batch *batch, const LineRule *rule, bool hats, bool slopes,
                                   bool plain_k) {
  memset(batch->sum, 0, hats || slopes ? sizeof batch->sum : sizeof batch->sum[0][0][0]);
  batch->error[0] = batch->error[1] = (Lanes){0};
  bool area = batch->dimension == 2;
  bool point = batch->dimension == 0;
  Lanes lines[N] = {{0}};
  for (int j = 0; j < (area ? N : 1); j++) {
    Lanes v = area ? batch->start[1] + batch->width[1] * (real)rule->node[j] : (Lanes){0};
    real line_weight = area ? (real)rule->weight[j] : 1;
    Lanes samples[N];
    for (int i = 0; i < (point ? 1 : N); i++) {
      real weight = point ? 1 : (real)rule->weight[i];
      samples[i] = add_point(batch, hats, slopes, plain_k,
                             batch->start[0] + batch->width[0] * (real)rule->node[i], v,
                             line_weight * weight);
      lines[j] += weight * samples[i];
    }
    if (!point)
      batch->error[0] += line_weight * error_of(rule, samples);
  }
  if (area)
    batch->error[1] = error_of(rule, lines);
}

static void accept_cell(const Batch *batch, const Near *near, const Cell *cell, int lane) {
  NearPair *pair = cell->pair;
  int apex = pair->apex[!cell->outer];
  int weights[2][3] = {
      {CONSTANT_WEIGHT, cell->to, batch->dimension == 2 ? 3 - cell->from - cell->to : cell->from},
      {CONSTANT_WEIGHT, (apex + 1) % 3, (apex + 2) % 3}};
  int count = near->hats ? 3 : 1;
  double scale = near->unit * pair->by_reach;
  for (int kernel = 0; kernel < (near->slopes ? KERNELS : 1); kernel++) {
    int element = kernel == DOUBLE_LAYER ? !cell->outer : cell->outer;
    double complex(*mean)[4] = pair->mean[kernel == SINGLE_LAYER ? 0 : 1 + element];
    double factor = kernel == SINGLE_LAYER ? scale : scale * scale;
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < count; j++) {
        if (near->plain_k && !serves_k(kernel, i, j))
          continue;
        const Lanes *sum = batch->sum[kernel][i][j];
        double complex *to =
            cell->outer ? &mean[weights[1][j]][weights[0][i]] : &mean[weights[0][i]][weights[1][j]];
        *to += factor * __builtin_complex((double)sum[0][lane], (double)sum[1][lane]);
      }
    }
  }
}

/* Writes the first cells of a pair, and returns their end. The mean of 1 / R is at least 1. */
static Cell *first_cells(Cell *cell, NearPair *pair, real allowed) {
  for (int8_t outer = 0; outer < 2; outer++) {
    int8_t ends[2] = {(int8_t)((pair->apex[outer] + 1) % 3), (int8_t)((pair->apex[outer] + 2) % 3)};
    if (pair->dimension != 1) {
      if (outer == pair->outer)
        *cell++ = (Cell){pair, outer, (int8_t)pair->apex[outer], ends[0], .width = {1, 1}, allowed};
      continue;
    }
    bool touches[2] = {pair->touches[outer] >> ends[0] & 1, pair->touches[outer] >> ends[1] & 1};
    real width = touches[0] && touches[1] ? (real)M_SQRT1_2 : 1;
    for (int end = 0; end < 2; end++)
      if (touches[end] || (end == 0 && !touches[1]))
        *cell++ = (Cell){pair, outer,        ends[end],           ends[!end],
                         0,    touches[end], .width = {width, 1}, allowed};
  }
  return cell;
}

/* Halves a cell in its worse direction, so that slivers get long thin cells. */
static Cell *halve_cell(Cell *top, Cell cell, int axis) {
  cell.width[axis] /= 2;
  cell.allowed *= (real)M_SQRT1_2; /* the errors of the halves add like independent ones */
  cell.depth++;
  *top++ = cell;
  cell.start[axis] += cell.width[axis];
  *top++ = cell;
  return top;
}

void REAL(near_integrate)(const Near *near, NearPair *pairs, int count, int dimension) {
  real damping[MAX_TERMS + 3];
  for (int m = 0; m < MAX_TERMS + 3; m++)
    damping[m] = dimension == 1 ? 2 / (real)(m + 2) : 1;
  Batch batch;
  batch.dimension = dimension;
  batch.series.damping = damping;
  Cell stack[(MAX_DEPTH + 2) * LANES + 4];
  Cell *top = stack;
  for (NearPair *next = pairs;;) {
    for (; top < stack + LANES && next < pairs + count; next++)
      if (next->dimension == dimension && next->single == IS_SINGLE)
        top = first_cells(top, next, (real)near->tolerance);
    int taken = (int)MIN(top - stack, LANES);
    if (taken == 0)
      return;
    Cell cells[LANES];
    memcpy(cells, top -= taken, taken * sizeof *cells);
    load_cells(&batch, near, cells, taken);
    if (near->hats && near->plain_k)
      integrate_cells(&batch, &near->rule, true, true, true);
    else if (near->hats && near->slopes)
      integrate_cells(&batch, &near->rule, true, true, false);
    else if (near->hats)
      integrate_cells(&batch, &near->rule, true, false, false);
    else if (near->slopes)
      integrate_cells(&batch, &near->rule, false, true, false);
    else
      integrate_cells(&batch, &near->rule, false, false, false);
    for (int lane = 0; lane < taken; lane++) {
      real error[2] = {batch.error[0][lane], batch.error[1][lane]};
      if (error[0] + error[1] > cells[lane].allowed && cells[lane].depth < MAX_DEPTH &&
          top + 2 <= stack + LENGTH(stack) && cells[lane].pair->halvings++ < MAX_HALVINGS)
        top = halve_cell(top, cells[lane], error[1] > error[0]);
      else
        accept_cell(&batch, near, &cells[lane], lane);
    }
  }
}
