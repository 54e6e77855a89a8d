/* Plane waves: incident ones on a test space, and by reciprocity the far field of a trial space. */
#include "integrals/pair_rule.h"

/* The means of each weight times exp(i wave . x), with x counted from the scene's centre. */
static void wave_means(const Rule *rules, const Packet *packet, Lanes3 wave, bool hats,
                       Lanes mean[4][2]) {
  const Rule *rule = rules;
  for (real radius2 = lanes_largest(packet->radius2); radius2 > rule->radius2;)
    rule++;
  Lanes centre = lanes3_dot(wave, packet->high) + lanes3_dot(wave, packet->low);
  Lanes by_u = lanes3_dot(wave, packet->u);
  Lanes by_v = lanes3_dot(wave, packet->v);
  for (int i = 0; i < rule->count; i++) {
    Lanes value[2];
    Lanes phase = centre + rule->u[i] * by_u + rule->v[i] * by_v;
    lanes_sincos(1, &phase, &value[1], &value[0]);
    UNROLL
    for (int n = 0; n < 4 * 2; n++)
      if (hats || n / 2 == CONSTANT_WEIGHT)
        mean[n / 2][n % 2] += rule->weight[n / 2][i] * value[n % 2];
  }
}

bool REAL(integral_wave)(const Integral *integral, Patch *patch, Vec3 wave, real *entries,
                         size_t stride, Pool *pool) {
  const Quadrature *quadrature = integral->quadrature;
  const Space *space = integral->space[patch->role];
  size_t slots = padded(patch->slots);
  real *line = patch_buffer(patch, SLOT_LINES, 2 * slots, sizeof(real), pool);
  if (!line)
    return false;
  memset(line, 0, 2 * slots * sizeof *line);
  double phase = vec3_dot(wave, quadrature->centre);
  Lanes shift[2] = {lanes_of((real)cos(phase)), lanes_of((real)sin(phase))};
  wave = vec3_scale(1 / quadrature->scale, wave);
  Lanes3 k = {lanes_of((real)wave.x), lanes_of((real)wave.y), lanes_of((real)wave.z)};
  for (Index first = 0; first < patch->elements; first += LANES) {
    const Facing *facing = patch->facings ? &patch->facings[first / LANES] : NULL;
    Lanes mean[4][2] = {{{0}}};
    wave_means(quadrature->rules[false][patch->role], &patch->packets[first / LANES], k,
               patch->function, mean);
    for (int term = VALUE; term <= NORMAL_DERIVATIVE; term++) {
      int weights = (int)space->term[term].functions;
      Lanes factor[2] = {shift[0], shift[1]};
      if (facing) {
        Lanes rise = lanes3_dot(k, facing->normal);
        Lanes rate[2] = {term ? -rise * shift[1] : shift[0], term ? rise * shift[0] : shift[1]};
        factor[0] = factor[1] = (Lanes){0};
        add_product(2, facing->factor[term], rate, factor);
      }
      for (int w = 0; w < weights; w++) {
        int shape = weights == BASIS_P1 ? w : shapes_of(space) - 1;
        Lanes entry[2] = {{0}, {0}};
        add_product(2, factor, mean[weights == BASIS_P1 ? w : CONSTANT_WEIGHT], entry);
        for (int part = 0; part < 2; part++) {
          real *at = line + part * slots + shape * patch->stride + first;
          lanes_store(at,
                      lanes_load(at) + (facing ? facing->share[shape] * entry[part] : entry[part]));
        }
      }
    }
  }
  if (patch->function)
    return REAL(patch_collect)(patch, 2, line, slots, entries, stride, pool);
  for (int part = 0; part < 2; part++)
    memcpy(entries + part * stride, line + part * slots, patch->count * sizeof *line);
  return true;
}
