#include "matrix/cluster_tree.h"

#include "base/order.h"

static void sort_space(Space *space, Item *items) {
  Vec3 anchor = space_centre(space, 0);
#pragma omp parallel for
  for (Index i = 0; i < space->count; i++)
    items[i] = item_at(vec3_sub(space_centre(space, i), anchor), space->origin[i]);
  order_in_space(items, space->count, 2); /* pairs matter to the preconditioner */
#pragma omp parallel for
  for (Index i = 0; i < space->count; i++) {
    space->origin[i] = items[i].origin;
    if (space->place)
      space->place[items[i].origin] = i;
  }
}

static Cluster unite(Cluster a, Cluster b) {
  Box lows = box_with((Box){a.common.low, a.common.low}, b.common.low);
  Box highs = box_with((Box){a.common.high, a.common.high}, b.common.high);
  return (Cluster){box_union(a.box, b.box),
                   {lows.high, highs.low},
                   MAX(a.radius2, b.radius2),
                   {MIN(a.solids[0], b.solids[0]), MAX(a.solids[1], b.solids[1])}};
}

static Cluster enclose(const ClusterTree *tree, int level, Index number) {
  const Space *space = &tree->space;
  if (level > 0) {
    const Cluster *halves = tree->clusters[level - 1] + 2 * (size_t)number;
    bool both = (2 * number + 1) * cluster_size(level - 1) < space->count;
    return unite(halves[0], halves[both]);
  }
  Cluster cluster = {box_empty(), .solids = {INT32_MAX, 0}};
  for (Index i = number * LEAF; i < MIN((number + 1) * LEAF, space->count); i++) {
    const Index *support = NULL;
    for (Index e = space_support(space, i, &support); e-- > 0;) {
      Element element = space_element(space, support[e]);
      Index solid = space->solid ? space->solid[support[e]] : 0;
      cluster = unite(
          cluster,
          (Cluster){element_box(&element), .radius2 = element_radius2(&element), {solid, solid}});
    }
  }
  cluster.common = cluster.box;
  return cluster;
}

Status cluster_tree_build(ClusterTree *tree, Space space, Pool *pool) {
  *tree = (ClusterTree){.space = space};
  while (cluster_size(tree->top) < space.count)
    tree->top++;
  for (int level = 0; level <= tree->top; level++)
    tree->clusters[level] =
        pool_alloc(pool, ceil_div(space.count, cluster_size(level)), sizeof(Cluster));
  Item *items = pool_alloc(pool, space.count, sizeof *items);
  if (pool->failed)
    return pool_status(pool);
  sort_space(&tree->space, items);
  pool_release(pool, items);
  for (int level = 0; level <= tree->top; level++) {
    Index count = (Index)ceil_div(space.count, cluster_size(level));
#pragma omp parallel for if (level == 0)
    for (Index number = 0; number < count; number++)
      tree->clusters[level][number] = enclose(tree, level, number);
  }
  return MINIBEM_OK;
}
