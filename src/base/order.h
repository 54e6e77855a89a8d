/* Sorts things so that, for every power of two s, numbers i s .. (i + 1) s - 1 lie close together.
 */
#ifndef BASE_ORDER_H
#define BASE_ORDER_H

#include "base/vec3.h"

typedef struct {
  float position[3];
  Index origin;
} Item;

/* `offset` is from a point near the things: single precision would blur a far one. */
static inline Item item_at(Vec3 offset, Index origin) {
  return (Item){{(float)offset.x, (float)offset.y, (float)offset.z}, origin};
}

/* `least` is the smallest s that matters. */
void order_in_space(Item *items, Index count, Index least);

#endif
