/* From the means over pairs of elements to entries, with code of its own for each common form. */
#include "integrals/moments.h"
#include "integrals/sweep.h"

ALWAYS_INLINE void insert_near(Form form, const Sweep *sweep, const Visit *visit,
                               const NearPair *pair, int lane, Means means) {
  bool fixed_is_test = sweep->patch[FIXED]->role == TEST;
  double share = sweep->half && visit->packet * LANES + lane == visit->element ? 0.5 : 1;
  EACH_MEAN {
    int slope_on = kernel == 2 ? !fixed_is_test : fixed_is_test;
    const double complex(*mean)[4] = pair->mean[kernel % 3 ? 1 + slope_on : 0];
    int i = one_of(form, FIXED, kernel / 2, a, sweep->lone_weight);
    int j = one_of(form, RUNNING, kernel % 2, b, CONSTANT_WEIGHT);
    double complex value = share * (fixed_is_test ? mean[i][j] : mean[j][i]);
    EACH_PART lane_set(&means[kernel][a][b][part], lane, part ? cimag(value) : creal(value));
  }
}

ALWAYS_INLINE void add_entries(Form form, const Sweep *sweep, const Visit *visit, Words live,
                               Means means) {
  const Patch *patch = sweep->patch[RUNNING];
  const Facing *fixed = &sweep->facing;
  const Facing *running = &patch->facings[visit->packet];
  real scale = sweep->integral->quadrature->factor;
  real *const *line = sweep->line;
  size_t stride = sweep->stride, shape_stride = patch->stride;
  Lanes factor[4][2];
  UNROLL
  for (int kernel = 0; kernel < 4; kernel++) {
    factor[kernel][0] = factor[kernel][1] = (Lanes){0};
    add_product(form.parts, fixed->factor[kernel / 2], running->factor[kernel % 2], factor[kernel]);
  }
  EACH_MEAN {
    int from = one_of(form, FIXED, kernel / 2, a, sweep->lone_shape);
    int to = one_of(form, RUNNING, kernel % 2, b, patch->shapes - 1);
    if (!line[from])
      continue;
    Lanes share = scale * fixed->share[from] * running->share[to];
    Lanes entry[2] = {{0}, {0}};
    add_product(form.parts, factor[kernel], means[kernel][a][b], entry);
    EACH_PART {
      real *at = line[from] + part * stride + to * shape_stride + (size_t)visit->packet * LANES;
      lanes_store(at, lanes_load(at) + (Lanes)((Words)(share * entry[part]) & live));
    }
  }
}

/* `pairs` has one for each of the visit's near lanes. */
ALWAYS_INLINE void finish_visit(Form form, const Sweep *sweep, const Visit *visit,
                                const NearPair *pairs) {
  const Quadrature *quadrature = sweep->integral->quadrature;
  const Patch *patch = sweep->patch[RUNNING];
  Side fixed = {&sweep->packet, &sweep->facing, &sweep->rules[FIXED][visit->rule[FIXED]],
                sweep->lone_weight};
  Side running = {&patch->packets[visit->packet],
                  patch->facings ? &patch->facings[visit->packet] : NULL,
                  &sweep->rules[RUNNING][visit->rule[RUNNING]], CONSTANT_WEIGHT};
  Means means;
  EACH_MEAN means[kernel][a][b][0] = means[kernel][a][b][1] = (Lanes){0};
  if (visit->live != visit->near)
    pair_rule(form, fixed, running, quadrature, means);
  for (unsigned near = visit->near; near; near &= near - 1)
    insert_near(form, sweep, visit, pairs++, __builtin_ctz(near), means);
  Words live = (Words)(((word)visit->live >> lanes_index() & 1) != 0);
  if (!running.facing) {
    for (int part = 0; part < form.parts; part++)
      lanes_store(sweep->line[0] + part * sweep->stride + (size_t)visit->packet * LANES,
                  (Lanes)((Words)(quadrature->factor * means[0][0][0][part]) & live));
    return;
  }
  if (form.by_parts && form_has(form, 3, 0, 0))
    integrate_by_parts(form, fixed.facing, running.facing, quadrature->wavenumber, means[3]);
  add_entries(form, sweep, visit, live, means);
}

/* For Laplace's K and D, and the two with V. */
ALWAYS_INLINE Index run_by_moments(Form form, const Sweep *sweep, Index first, Index end) {
  const Patch *patch = sweep->patch[RUNNING];
  real limit = sweep->integral->quadrature->moment_limit;
  real rough_limit = sweep->integral->quadrature->rough_limit;
  for (; first < end; first += LANES) {
    const Packet *packet = &patch->packets[first / LANES];
    const Facing *facing[2] = {&sweep->facing, &patch->facings[first / LANES]};
    Lanes3 d = packet_offset(&sweep->packet, packet);
    Lanes r2 = lanes3_dot(d, d);
    Lanes size = sweep->packet.radius2 + packet->radius2;
    if (!lanes_all_below(size, limit * r2))
      break;
    Expansion expansion =
        expand(&sweep->packet, packet, d, r2, lanes_all_below(size, rough_limit * r2));
    Means means;
    Lanes slopes[2][3];
    moment_rule(&expansion, r2, 0, 1, means[0][0][0]);
    moment_slopes(&expansion, FIXED, facing[FIXED]->normal, slopes[FIXED]);
    moment_slopes(&expansion, RUNNING, facing[RUNNING]->normal, slopes[RUNNING]);
    UNROLL
    for (int n = 0; n < 9; n++) {
      means[2][n % 3][0][0] = slopes[FIXED][n % 3];
      means[1][0][n % 3][0] = slopes[RUNNING][n % 3];
      means[3][n / 3][n % 3][0] =
          -means[0][0][0][0] * lanes3_dot(facing[FIXED]->curl[n / 3], facing[RUNNING]->curl[n % 3]);
    }
    add_entries(form, sweep, &(Visit){.packet = first / LANES}, ~(Words){0}, means);
  }
  return first;
}

/* The forms that get code of their own: name, parts, fixed and running terms, by parts. */
#define FORMS(X)                                                                                   \
  X(laplace_v, 1, 1, 0, 1, 0, 0)                                                                   \
  X(laplace_k, 1, 0, 3, 1, 0, 0)                                                                   \
  X(laplace_k_columns, 1, 0, 1, 1, 0, 0)                                                           \
  X(laplace_k_rows, 1, 1, 0, 0, 3, 0)                                                              \
  X(laplace_d, 1, 0, 3, 0, 3, 1)                                                                   \
  X(laplace_calderon, 1, 1, 3, 1, 3, 1)                                                            \
  X(helmholtz_v, 2, 1, 0, 1, 0, 0)                                                                 \
  X(helmholtz_k, 2, 0, 3, 1, 0, 0)                                                                 \
  X(helmholtz_d, 2, 0, 3, 0, 3, 1)                                                                 \
  X(helmholtz_d_slot, 2, 0, 1, 0, 3, 0)                                                            \
  X(helmholtz_calderon, 2, 1, 3, 1, 3, 1)                                                          \
  X(calderon_value_slot, 2, 1, 0, 1, 3, 0)                                                         \
  X(calderon_slope_slot, 2, 0, 1, 1, 3, 0)                                                         \
  X(double_layer, 2, 0, 3, 3, 0, 0)                                                                \
  X(double_layer_columns, 2, 0, 1, 3, 0, 0)                                                        \
  X(double_layer_rows, 2, 1, 0, 0, 3, 0)                                                           \
  X(combined_field_columns, 2, 1, 0, 1, 1, 0)                                                      \
  X(combined_field_rows, 2, 1, 1, 1, 0, 0)                                                         \
  X(burton_miller, 2, 0, 3, 3, 3, 1)                                                               \
  X(burton_miller_transposed, 2, 3, 3, 0, 3, 1)                                                    \
  X(burton_miller_columns, 2, 0, 1, 3, 3, 0)                                                       \
  X(burton_miller_rows, 2, 1, 1, 0, 3, 0)

#define DEFINE(name, parts, a, b, c, d, by_parts)                                                  \
  static void name(const Sweep *sweep, const Visit *visit, const NearPair *pairs) {                \
    finish_visit((Form){parts, {{a, b}, {c, d}}, by_parts}, sweep, visit, pairs);                  \
  }                                                                                                \
  static Index name##_far(const Sweep *sweep, Index first, Index end) {                            \
    return run_by_moments((Form){1, {{a, b}, {c, d}}, by_parts}, sweep, first, end);               \
  }
FORMS(DEFINE)

static void any_form(const Sweep *sweep, const Visit *visit, const NearPair *pairs) {
  finish_visit(sweep->form, sweep, visit, pairs);
}

/* A single slot needs only the terms of its own shape, with the weight of that shape. */
void REAL(sweep_choose_form)(Sweep *sweep) {
  const Patch *patch = sweep->patch[FIXED];
  const Term *fixed = sweep->integral->space[patch->role]->term;
  const Term *running = sweep->integral->space[!patch->role]->term;
  bool every = sweep->slot == EVERY_SLOT;
  sweep->lone_shape =
      every || !patch->function ? patch->shapes - 1 : sweep->slot / (Index)patch->stride;
  bool is_hat = patch->function && sweep->lone_shape < 3;
  sweep->lone_weight = is_hat ? sweep->lone_shape : CONSTANT_WEIGHT;
  Form form = {count_components(sweep->integral), .by_parts = every &&
                                                              fixed[NORMAL_DERIVATIVE].functions &&
                                                              running[NORMAL_DERIVATIVE].functions};
  for (int term = VALUE; term <= NORMAL_DERIVATIVE; term++) {
    form.weights[FIXED][term] = every ? (int)fixed[term].functions
                                      : fixed[term].functions == (is_hat ? BASIS_P1 : BASIS_P0);
    form.weights[RUNNING][term] = (int)running[term].functions;
  }
  sweep->form = form;
#define KEY(parts, a, b, c, d, by_parts)                                                           \
  ((((((parts)*4 + (a)) * 4 + (b)) * 4 + (c)) * 4 + (d)) * 2 + (by_parts))
#define CASE(name, parts, ...)                                                                     \
  case KEY(parts, __VA_ARGS__):                                                                    \
    sweep->finish = name;                                                                          \
    sweep->run_far = (parts) == 1 && every ? name##_far : NULL;                                    \
    break;
  switch (KEY(form.parts, form.weights[0][0], form.weights[0][1], form.weights[1][0],
              form.weights[1][1], form.by_parts)) {
    FORMS(CASE)
  default:
    sweep->finish = any_form;
    sweep->run_far = NULL;
  }
}
