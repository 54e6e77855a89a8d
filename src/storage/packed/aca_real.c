#include "storage/packed/aca.h"

#include "integrals/packet.h"

/* Columns a power of two apart would compete for the same sets of the cache. */
enum { STRIDE_PADDING = 16 };

enum { SMALL_CROSS_LIMIT = 2 }; /* in a row, after which the search turns to probing */
enum { GROWTH = 8 };            /* the most by which an entry of U may exceed its pivot */

/* After STAGNATION_STEP_LIMIT crosses near the tolerance, the residual is quadrature error, which
 * has no low rank. The tolerance is then multiplied by at most MAX_TOLERANCE_FACTOR. */
enum { STAGNATION_STEP_LIMIT = 4, MAX_TOLERANCE_FACTOR = 4 };

typedef struct {
  Assembler *assembler;
  const Integral *integral;
  Columns *factor;
  int rank;
  Index (*pivots)[2]; /* the row and the column of each cross */
  double allowed2;    /* the squared norm of a residual that is small enough */
} AcaState;

/* Sets the new column of one factor to a line of the block, less what the crosses so far give.
 * The line is row `at` of the other factor.
 *
 * It vanishes on earlier crosses. An entry's row and column may get different rules, so that must
 * be enforced, or the same pivots could come up for ever. */
ALWAYS_INLINE Columns compute_residual_line(const AcaState *state, int component_count, int role,
                                            Index at) {
  const Patch *patch = state->assembler->patch;
  Columns line = columns_from(state->factor[role], component_count, state->rank);
  REAL(integral_line)(state->integral, &patch[!role], at, &patch[role], line.fields, line.stride);
  columns_mix(component_count, line, 1, true, state->factor[role], state->rank,
              row_of(state->factor[!role], component_count, at, -1));
  for (int c = 0; c < state->rank; c++)
    for (int part = 0; part < component_count; part++)
      line.fields[part * line.stride + state->pivots[c][role]] = 0;
  return line;
}

/* The slot whose row of the factor has the smallest norm. */
static Index find_least_covered_slot(const AcaState *state, int component_count, int role) {
  const Patch *patch = &state->assembler->patch[role];
  Index least_covered = 0;
  real least = INFINITY;
  for (Index first = 0; first < patch->slots; first += LANES) {
    Lanes given = {0};
    for (int c = 0; c < state->rank; c++)
      given += column_squares(columns_from(state->factor[role], component_count, c),
                              component_count, first);
    for (Index slot = first; slot < MIN(first + LANES, patch->slots); slot++) {
      if (given[slot - first] < least && patch_has(patch, slot)) {
        least = given[slot - first];
        least_covered = slot;
      }
    }
  }
  return least_covered;
}

/* The row at which a diagonal of the residual is largest, or -1 if it is small enough. */
ALWAYS_INLINE Index find_diagonal_maximum(const AcaState *state, int component_count, Index slot) {
  const Patch *patch = state->assembler->patch;
  const Columns *factor = state->factor;
  Columns line = columns_from(factor[TRIAL], component_count, state->rank);
  REAL(integral_diagonal)
  (state->integral, &patch[TEST], slot, &patch[TRIAL], line.fields, line.stride);
  for (Index column = 0; column < (Index)line.rows; column += LANES) {
    Index row = diagonal_slot(&patch[TEST], slot, column % (Index)patch[TRIAL].stride);
    Words lanes = diagonal_lanes(row);
    row -= row % LANES;
    Words live = (Words)(lanes + (word)(row % patch[TEST].stride) < (word)patch[TEST].elements);
    for (int part = 0; part < component_count; part++) {
      Lanes left = lanes_load(line.fields + part * line.stride + column);
      for (int f = 0; f < state->rank * component_count; f++) {
        Lanes u = lanes_load(factor[TEST].fields + f * factor[TEST].stride + row);
        Lanes product = lanes_shuffle(u, u, lanes) *
                        lanes_load(factor[TRIAL].fields + (f ^ part) * line.stride + column);
        left -= component_count == 2 && !part && f % 2 ? -product : product; /* i i = -1 */
      }
      lanes_store(line.fields + part * line.stride + column, (Lanes)((Words)left & live));
    }
  }
  Peak peak = columns_peak(component_count, line, 1);
  if (!((double)peak.sum * patch[TEST].slots > state->allowed2))
    return -1;
  return diagonal_slot(&patch[TEST], slot, peak.max_index % (Index)patch[TRIAL].stride);
}

/* Small crosses prove little, since a part of the block can be hidden from all the others: the far
 * side of a thin gap, or a face of a cube, within which a normal derivative vanishes. A large part
 * shows on a diagonal. A small one lies where a neglected row meets a neglected column.
 *
 * Returns a row with which to go on, whose residual is V's new column; or -1. */
ALWAYS_INLINE Index find_restart_row(const AcaState *state, int component_count, Peak *row) {
  const Space *const *space = state->integral->space;
  const Patch *patch = state->assembler->patch;
  bool hides = space[TEST]->term[NORMAL_DERIVATIVE].functions ||
               space[TRIAL]->term[NORMAL_DERIVATIVE].functions;
  for (int trial = 0; trial < (hides ? 4 : 2); trial++) {
    Index at = -1;
    if (trial < 2) /* from the first slot, and from the last */
      at = find_diagonal_maximum(state, component_count,
                                 trial * ((Index)padded(patch[TEST].slots) - 1));
    else if (trial == 2)
      at = find_least_covered_slot(state, component_count, TEST);
    else
      at = columns_peak(
               component_count,
               compute_residual_line(state, component_count, TEST,
                                     find_least_covered_slot(state, component_count, TRIAL)),
               1)
               .max_index;
    for (int c = 0; c < state->rank; c++)
      at = at == state->pivots[c][TEST] ? -1 : at;
    if (at < 0 || !patch_has(&patch[TEST], at))
      continue;
    *row =
        columns_peak(component_count, compute_residual_line(state, component_count, TRIAL, at), 1);
    if ((double)row->sum * patch[TEST].count > state->allowed2 && row->largest > TINY * TINY)
      return at;
  }
  return -1;
}

/* Adds a cross through the column at which a row's residual, V's new column, is largest. Returns
 * its squared norm, and sets `pivot` to the next row: where U's new column is largest, that row
 * aside. */
ALWAYS_INLINE double add_cross(AcaState *state, int component_count, Peak row, Index *pivot) {
  Index at = row.max_index;
  Columns v = columns_from(state->factor[TRIAL], component_count, state->rank);
  Columns u = compute_residual_line(state, component_count, TEST, at);
  Peak column = columns_peak(component_count, u, 1);
  /* A much smaller row would spread its errors over the block, and undo earlier crosses. */
  if (column.largest > GROWTH * GROWTH * row.largest) {
    *pivot = column.max_index;
    row = columns_peak(component_count,
                       compute_residual_line(state, component_count, TRIAL, *pivot), 1);
  }
  real entry[2] = {v.fields[at], component_count == 2 ? v.fields[v.stride + at] : 0};
  real size2 = entry[0] * entry[0] + entry[1] * entry[1];
  if (!(size2 > TINY * TINY && column.sum > 0))
    return 0;
  column_scale(component_count, v, entry[0] / size2, -entry[1] / size2);
  state->pivots[state->rank][TEST] = *pivot;
  state->pivots[state->rank++][TRIAL] = at;

  real *own = u.fields + *pivot;
  for (int part = 0; part < component_count; part++) {
    entry[part] = own[part * u.stride];
    own[part * u.stride] = 0;
  }
  *pivot = (column.max_index == *pivot ? columns_peak(component_count, u, 1) : column).max_index;
  for (int part = 0; part < component_count; part++)
    own[part * u.stride] = entry[part];
  return (double)column.sum * (row.sum / size2);
}

static bool reserve_columns(AcaState *state, int component_count, size_t columns) {
  Assembler *assembler = state->assembler;
  for (int role = TEST; role <= TRIAL; role++)
    state->factor[role].fields =
        assembler_buffer(assembler, role, columns * component_count * state->factor[role].stride);
  state->pivots = (void *)assembler_buffer(assembler, SMALL, 2 * columns);
  return !assembler->scratch.failed;
}

ALWAYS_INLINE int approximate(AcaState *state, int component_count, double tolerance,
                              double noise) {
  const Patch *patch = state->assembler->patch;
  double total2 = 0; /* the crosses' squared norms: an estimate of the block's */
  double floor2 = state->allowed2 = noise * noise * patch[TEST].count * patch[TRIAL].count;
  Index pivot = patch[TEST].function ? -1 : patch[TEST].count / 2;
  for (int capacity = 0, small = 0, stagnation_count = 0;
       state->rank < MIN(patch[TEST].slots, patch[TRIAL].slots);) {
    if (state->rank + 2 > capacity && !reserve_columns(state, component_count, capacity += 16))
      break;
    Peak row = {0};
    if (pivot >= 0 && small < SMALL_CROSS_LIMIT)
      row = columns_peak(component_count,
                         compute_residual_line(state, component_count, TRIAL, pivot), 1);
    /* A row that is already right to rounding would make a cross of noise. */
    bool usual =
        (double)row.sum * patch[TEST].count > 1e-3 * state->allowed2 && row.largest > TINY * TINY;
    if (!usual)
      pivot = find_restart_row(state, component_count, &row);
    double size2 = pivot < 0 ? 0 : add_cross(state, component_count, row, &pivot);
    if (!usual && !(size2 > 0))
      break;
    pivot = size2 > 0 ? pivot : -1;
    total2 += size2;
    double allowed2 = fmax(tolerance * tolerance * total2, floor2);
    stagnation_count += size2 <= MAX_TOLERANCE_FACTOR * MAX_TOLERANCE_FACTOR * allowed2;
    int tolerance_factor =
        MIN(MAX(stagnation_count - STAGNATION_STEP_LIMIT, 1), MAX_TOLERANCE_FACTOR);
    state->allowed2 = allowed2 * tolerance_factor * tolerance_factor;
    small = size2 <= state->allowed2 ? small + 1 : 0;
  }
  return state->rank;
}

int REAL(compute_aca)(Assembler *assembler, const Integral *integral, double tolerance,
                      double noise, Columns factor[2]) {
  for (int role = TEST; role <= TRIAL; role++) {
    size_t rows = padded(assembler->patch[role].slots);
    factor[role] = (Columns){NULL, rows + (rows > PADDING ? STRIDE_PADDING : 0), rows};
  }
  AcaState state = {assembler, integral, .factor = factor};
  return count_components(integral) == 1 ? approximate(&state, 1, tolerance, noise)
                                         : approximate(&state, 2, tolerance, noise);
}
