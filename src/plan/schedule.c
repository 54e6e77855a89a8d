#include "plan/schedule.h"

/* Segments first .. end - 1, of a vector that is split into `segment_count`. */
static Transfer get_segment_range(int64_t count, int segment_count, int first, int end, int peer) {
  int64_t start = count * first / segment_count;
  return (Transfer){peer, start, count * end / segment_count - start};
}

/* Each segment passes once around the ring to be summed, and once more to be copied. */
static Step get_ring_step(int rank_count, int rank, int64_t count, int step) {
  int out = (rank - step + 2 * rank_count) % rank_count;
  int in = (out + rank_count - 1) % rank_count;
  return (Step){
      get_segment_range(count, rank_count, out, out + 1, (rank + 1) % rank_count),
      get_segment_range(count, rank_count, in, in + 1, (rank + rank_count - 1) % rank_count),
      step < rank_count - 1};
}

static Step get_doubling_step(int rank, int64_t count, int step) {
  Transfer whole = {rank ^ (1 << step), 0, count};
  return (Step){whole, whole, true};
}

/* Partners halve the range that they share until each rank has summed one segment, and then double
 * it again. */
static Step get_rabenseifner_step(int levels, int rank, int64_t count, int step) {
  bool halving = step < levels;
  int size = 1 << (halving ? levels - 1 - step : step - levels);
  int peer = rank ^ size;
  int own = rank / size * size;
  Transfer own_half = get_segment_range(count, 1 << levels, own, own + size, peer);
  Transfer peer_half = get_segment_range(count, 1 << levels, own ^ size, (own ^ size) + size, peer);
  return halving ? (Step){peer_half, own_half, true} : (Step){own_half, peer_half, false};
}

static int count_levels(int rank_count) { return 31 - __builtin_clz(rank_count); }

int count_allreduce_steps(minibem_algorithm algorithm, int rank_count) {
  if (algorithm == MINIBEM_RING)
    return 2 * (rank_count - 1);
  return 2 + count_levels(rank_count) * (algorithm == MINIBEM_RABENSEIFNER ? 2 : 1);
}

Step get_allreduce_step(minibem_algorithm algorithm, int rank_count, int rank, int64_t count,
                        int step) {
  if (algorithm == MINIBEM_RING)
    return get_ring_step(rank_count, rank, count, step);
  /* The others need a power of two. Each rank beyond it sends its vector to a partner in the first
   * step, and gets the sum back in the last. */
  int levels = count_levels(rank_count);
  bool is_surplus = rank >> levels;
  if (step == 0 || step == count_allreduce_steps(algorithm, rank_count) - 1) {
    int partner = rank ^ (1 << levels);
    Transfer whole = {partner, 0, partner < rank_count ? count : 0};
    return is_surplus == (step == 0) ? (Step){.send = whole}
                                     : (Step){.receive = whole, .add = !is_surplus};
  }
  if (is_surplus)
    return (Step){0};
  return algorithm == MINIBEM_RABENSEIFNER ? get_rabenseifner_step(levels, rank, count, step - 1)
                                           : get_doubling_step(rank, count, step - 1);
}
