/* Elements as the regular rules see them, one in each SIMD lane. For *_real.c files. */
#ifndef INTEGRALS_PACKET_H
#define INTEGRALS_PACKET_H

#include "integrals/lanes3.h"

/* Lengths are in units of the scene's diameter. With `a` the offset of a point of the element from
 * its centroid, E is the mean over the element. */
typedef struct Packet {
  /* The centroid is high + low: two floats keep the small distances of a graded mesh exact. */
  Lanes3 high, low;
  /* The corners are at sqrt(2) u +- sqrt(6) v and -sqrt(8) u, which makes E a a^T = u u^T + v v^T
   */
  Lanes3 u, v;
  Lanes3 skew;          /* E a |a|^2 */
  Lanes second, fourth; /* E |a|^2 and E |a|^4 */
  Lanes radius2;        /* max |a|^2 */
} Packet;

/* One element of a packet, in every lane. */
ALWAYS_INLINE Packet packet_pick(const Packet *p, int lane) {
  return (Packet){lanes3_pick(&p->high, lane), lanes3_pick(&p->low, lane),
                  lanes3_pick(&p->u, lane),    lanes3_pick(&p->v, lane),
                  lanes3_pick(&p->skew, lane), lanes_of(p->second[lane]),
                  lanes_of(p->fourth[lane]),   lanes_of(p->radius2[lane])};
}

/* From b's centroid to a's. */
ALWAYS_INLINE Lanes3 packet_offset(const Packet *a, const Packet *b) {
  return lanes3_add(lanes3_sub(a->high, b->high), lanes3_sub(a->low, b->low));
}

/* What a space other than plain constants adds to a packet. */
typedef struct Facing {
  Lanes3 normal;
  Lanes3 curl[3];     /* the surface curl of each hat */
  Lanes factor[2][2]; /* of the value and of the slope; real and imaginary */
  Lanes share[4];     /* of each shape: the element's area over the function's integral, or 0 */
} Facing;

/* For each lane, the lane of the fixed packet that it meets on a diagonal; see diagonal_slot. */
ALWAYS_INLINE Words diagonal_lanes(Index first_slot) {
  return lanes_index() ^ lanes_index() >> 1 ^ (word)(first_slot % LANES);
}

/* Shuffles the lanes of a Packet or a Facing. */
ALWAYS_INLINE void lanes_rearrange(void *to, const void *from, size_t bytes, Words index) {
  for (size_t i = 0; i < bytes / sizeof(Lanes); i++)
    ((Lanes *)to)[i] = lanes_shuffle(((const Lanes *)from)[i], ((const Lanes *)from)[i], index);
}

ALWAYS_INLINE void facing_pick(Facing *one, const Facing *facing, int lane) {
  for (size_t i = 0; i < sizeof(Facing) / sizeof(Lanes); i++)
    ((Lanes *)one)[i] = lanes_of(((const Lanes *)facing)[i][lane]);
}

#endif
