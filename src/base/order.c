#include "base/order.h"

#include <stdbool.h>

enum { TASK_SIZE = 2048 }; /* a smaller cluster is not worth an OpenMP task */

/* Moves the items below `pivot` to the front, without a branch to mispredict, and counts them. */
static Index partition(Item *items, Index count, int axis, float pivot) {
  Index below = 0;
  for (Index i = 0; i < count; i++) {
    Item item = items[i];
    bool is_below = items[i].position[axis] < pivot;
    items[i] = items[below];
    items[below] = item;
    below += is_below;
  }
  return below;
}

/* Quickselect: no item before `cut` lies above an item after it. */
static void select_items(Item *items, Index count, Index cut, int axis) {
  while (cut > 0 && cut < count) {
    float a = items[count / 7].position[axis];
    float b = items[count / 2].position[axis];
    float c = items[count - 1 - count / 5].position[axis];
    float pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
    Index below = partition(items, count, axis, pivot);
    if (below == 0) { /* the pivot is the least value: set apart all that equal it */
      below = partition(items, count, axis, nextafterf(pivot, INFINITY));
      if (cut <= below)
        return;
    }
    if (cut < below) {
      count = below;
    } else {
      items += below;
      count -= below;
      cut -= below;
    }
  }
}

static int widest_axis(const Item *items, Index count) {
  Box box = box_empty();
  for (Index i = 0; i < count; i++) {
    const float *p = items[i].position;
    box = box_with(box, (Vec3){p[0], p[1], p[2]});
  }
  return box_longest_axis(box);
}

static void sort_items(Item *items, Index count, Index least) {
  if (count <= least)
    return;
  Index half = (Index)1 << (31 - __builtin_clz(count - 1));
  select_items(items, count, half, widest_axis(items, count));
  if (count > TASK_SIZE) {
#pragma omp task
    sort_items(items, half, least);
  } else {
    sort_items(items, half, least);
  }
  sort_items(items + half, count - half, least);
}

void order_in_space(Item *items, Index count, Index least) {
#pragma omp parallel
#pragma omp single
  sort_items(items, count, least);
}
