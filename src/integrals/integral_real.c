/* Each pair of elements gets the cheapest method that meets the tolerance: moments, a product of
 * two point rules, or near_means. */
#include "integrals/choice.h"
#include "integrals/moments.h"

static void fix_element(Sweep *sweep, Index element) {
  const Patch *patch = sweep->patch[FIXED];
  sweep->element = element;
  if (sweep->diagonal) {
    lanes_rearrange(&sweep->packet, &patch->packets[element / LANES], sizeof(Packet),
                    diagonal_lanes(element));
    if (patch->facings)
      lanes_rearrange(&sweep->facing, &patch->facings[element / LANES], sizeof(Facing),
                      diagonal_lanes(element));
    sweep->line[sweep->lone_shape] = sweep->lines;
    return;
  }
  sweep->packet = packet_pick(&patch->packets[element / LANES], element % LANES);
  if (patch->facings)
    facing_pick(&sweep->facing, &patch->facings[element / LANES], element % LANES);
  for (int shape = 0; shape < patch->shapes; shape++) {
    Index slot = (Index)(shape * patch->stride) + element;
    Index line = sweep->slot != EVERY_SLOT ? slot == sweep->slot ? 0 : -1
                 : patch->function         ? patch->function[slot]
                                           : slot;
    sweep->line[shape] =
        line < 0 ? NULL : sweep->lines + (size_t)line * sweep->form.parts * sweep->stride;
  }
}

static void finish_waiting(Sweep *sweep) {
  near_means(&sweep->integral->quadrature->near, sweep->pairs, sweep->pair_count);
  const NearPair *pairs = sweep->pairs;
  for (const Visit *visit = sweep->visits; visit < sweep->visits + sweep->visit_count; visit++) {
    if (visit->element != sweep->element)
      fix_element(sweep, visit->element);
    sweep->finish(sweep, visit, pairs);
    pairs += __builtin_popcount(visit->near);
  }
  sweep->visit_count = sweep->pair_count = 0;
}

static unsigned live_lanes(const Sweep *sweep, Index first) {
  const Patch *patch = sweep->patch[RUNNING];
  Index count = MIN(LANES, (sweep->half ? sweep->element + 1 : patch->elements) - first);
  unsigned live = (1U << count) - 1;
  if (sweep->integral->within_solids && sweep->slot == EVERY_SLOT) {
    const Index *solid = sweep->integral->space[TEST]->solid;
    for (int lane = 0; lane < count; lane++)
      if (solid[patch->origin[first + lane]] != solid[sweep->patch[FIXED]->origin[sweep->element]])
        live &= ~(1U << lane);
  }
  return live;
}

static void visit_packet(Sweep *sweep, Index first) {
  const Packet *packet = &sweep->patch[RUNNING]->packets[first / LANES];
  Visit visit = {sweep->element, first / LANES, .live = live_lanes(sweep, first)};
  Lanes3 d = packet_offset(&sweep->packet, packet);
  Lanes r2 = lanes3_dot(d, d);
  const Tier *tier = sweep->patch[RUNNING]->facings ? sweep->tiers : sweep->tiers + TIERS;
  while (tier < sweep->tiers + TIERS && lanes_below(r2, lanes_of(tier->distance2)))
    tier++;
  if (tier < sweep->tiers + TIERS)
    memcpy(visit.rule, tier->rule, sizeof visit.rule);
  else
    choose_rules(sweep, packet, d, r2, &visit);
  if (!visit.near) {
    sweep->finish(sweep, &visit, NULL);
    return;
  }
  for (unsigned near = visit.near; near; near &= near - 1) {
    Index elements[2] = {sweep->element, first + __builtin_ctz(near)};
    if (sweep->diagonal) /* the padding repeats the last element */
      elements[FIXED] = MIN(diagonal_slot(sweep->patch[FIXED], sweep->element, __builtin_ctz(near)),
                            sweep->patch[FIXED]->elements - 1);
    NearPair *pair = &sweep->pairs[sweep->pair_count++];
    for (int side = FIXED; side <= RUNNING; side++) {
      const Patch *patch = sweep->patch[side];
      pair->element[patch->role] =
          space_element(sweep->integral->space[patch->role], patch->origin[elements[side]]);
    }
  }
  sweep->visits[sweep->visit_count++] = visit;
  if (sweep->pair_count > NEAR_PAIRS - LANES)
    finish_waiting(sweep);
}

/* The single layer's fast path. */
ALWAYS_INLINE void sweep_by_moments(Sweep *sweep, Index first, Index end, int parts) {
  const Quadrature *quadrature = sweep->integral->quadrature;
  const Packet *packet = sweep->patch[RUNNING]->packets + first / LANES;
  real wavenumber = quadrature->wavenumber;
  real *line = sweep->line[0];
  size_t stride = sweep->stride;
  for (; first < end; first += LANES, packet++) {
    Lanes3 d = packet_offset(&sweep->packet, packet);
    Lanes r2 = lanes3_dot(d, d);
    Lanes size = (sweep->packet.radius2 + packet->radius2) * (1 + wavenumber * wavenumber / 8 * r2);
    if (__builtin_expect(!lanes_all_below(size, quadrature->moment_limit * r2), 0)) {
      visit_packet(sweep, first);
      continue;
    }
    Lanes mean[2];
    Expansion expansion = expand(&sweep->packet, packet, d, r2, false);
    moment_rule(&expansion, r2, wavenumber, parts, mean);
    for (int part = 0; part < parts; part++)
      lanes_store(line + part * stride + first, quadrature->factor * mean[part]);
  }
}

/* One fixed element against the running ones from `first` to `end` - 1. */
static void sweep_run(Sweep *sweep, Index element, Index first, Index end) {
  fix_element(sweep, element);
  if (sweep->patch[RUNNING]->facings) {
    for (; first < end; first += LANES)
      if (!sweep->run_far || (first = sweep->run_far(sweep, first, end)) < end)
        visit_packet(sweep, first);
    return;
  }
  if (sweep->form.parts == 1)
    sweep_by_moments(sweep, first, end, 1);
  else
    sweep_by_moments(sweep, first, end, 2);
  for (int part = 0; part < sweep->form.parts; part++)
    for (size_t i = end; i < (sweep->half ? sweep->patch[RUNNING]->stride : padded(end)); i++)
      sweep->line[0][part * sweep->stride + i] = 0;
}

typedef enum { WHOLE, HALF, DIAGONAL } Course;

static void sweep_lines(const Integral *integral, const Patch *fixed, Index slot, Course course,
                        const Patch *running, real *lines, size_t stride) {
  Sweep sweep; /* too large to be cleared */
  sweep.integral = integral;
  sweep.patch[FIXED] = fixed;
  sweep.patch[RUNNING] = running;
  sweep.slot = slot;
  sweep.half = course == HALF;
  sweep.diagonal = course == DIAGONAL;
  sweep.lines = lines;
  sweep.stride = stride;
  sweep.visit_count = sweep.pair_count = 0;
  REAL(sweep_choose_form)(&sweep);
  sweep.rules[FIXED] = integral->quadrature->rules[sweep.form.by_parts][fixed->role];
  sweep.rules[RUNNING] = integral->quadrature->rules[sweep.form.by_parts][running->role];
  if (running->facings) {
    set_tiers(&sweep);
    for (size_t field = 0;
         field < (slot == EVERY_SLOT ? fixed->count : 1) * (size_t)sweep.form.parts; field++)
      memset(lines + field * stride, 0, padded(running->slots) * sizeof *lines);
  }
  Index end = running->elements;
  if (slot == EVERY_SLOT)
    for (Index element = 0; element < fixed->elements; element++)
      sweep_run(&sweep, element, 0, sweep.half ? element + 1 : end);
  else if (sweep.diagonal)
    for (Index first = 0; first < end; first += LANES)
      sweep_run(&sweep, diagonal_slot(fixed, slot, first) % (Index)fixed->stride, first,
                MIN(first + LANES, end));
  else
    sweep_run(&sweep, fixed->function ? slot % (Index)fixed->stride : slot, 0, end);
  if (sweep.visit_count > 0)
    finish_waiting(&sweep);
}

void REAL(integral_diagonal)(const Integral *integral, const Patch *fixed, Index slot,
                             const Patch *running, real *entries, size_t stride) {
  sweep_lines(integral, fixed, slot, DIAGONAL, running, entries, stride);
}

void REAL(integral_line)(const Integral *integral, const Patch *fixed, Index slot,
                         const Patch *running, real *entries, size_t stride) {
  sweep_lines(integral, fixed, slot, WHOLE, running, entries, stride);
}

static void add_transpose(real *entries, size_t count, size_t parts, size_t stride) {
  for (size_t part = 0; part < parts; part++, entries += stride)
    for (size_t line = 0; line < count; line++)
      for (size_t i = 0; i <= line; i++)
        entries[i * parts * stride + line] = entries[line * parts * stride + i] +=
            entries[i * parts * stride + line];
}

bool REAL(integral_block)(const Integral *integral, Patch *fixed, Patch *running, real *entries,
                          size_t stride, Pool *pool) {
  size_t parts = count_components(integral);
  size_t fields = fixed->count * parts;
  bool half = integral->space[TEST] == integral->space[TRIAL] && fixed->first == running->first &&
              fixed->count == running->count;
  size_t slots = running->function ? (size_t)running->slots : stride;
  real *lines = running->function
                    ? patch_buffer(fixed, SLOT_LINES, fields * slots, sizeof(real), pool)
                    : entries;
  if (!lines)
    return false;
  sweep_lines(integral, fixed, EVERY_SLOT, half ? HALF : WHOLE, running, lines, slots);
  if (running->function &&
      !REAL(patch_collect)(running, fields, lines, slots, entries, stride, pool))
    return false;
  if (half)
    add_transpose(entries, fixed->count, parts, stride);
  return true;
}
