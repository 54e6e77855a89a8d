#include "mesh/edges.h"

Status edges_find(Edges *edges, const Mesh *mesh, Pool *pool) {
  Index use_count = 3 * mesh->triangle_count;
  *edges = (Edges){.of_use = pool_alloc(pool, use_count, sizeof(Index)),
                   .next_use = pool_alloc(pool, use_count, sizeof(Index))};
  SCOPED_POOL(scratch);
  Table table = {.pool = &scratch};
  for (Index use = 0; use < use_count && !pool->failed; use++) {
    const Index *corner = mesh->triangles[use / 3];
    Index *edge = table_put(&table, edge_key(corner[use % 3], corner[(use + 1) % 3]));
    edges->of_use[use] = *edge = *edge == NONE ? edges->count++ : *edge;
  }
  pool->failed |= scratch.failed;
  edges->first_use = create_index_map(pool, edges->count);
  edges->ends = pool_alloc(pool, edges->count, sizeof *edges->ends);
  for (Index use = use_count - 1; use >= 0 && table.entries && !pool->failed; use--) {
    Index edge = edges->of_use[use];
    edges->next_use[use] = edges->first_use[edge];
    edges->first_use[edge] = use;
    edges->ends[edge][0] = (Index)table.entries[edge].key.a;
    edges->ends[edge][1] = (Index)table.entries[edge].key.b;
  }
  return pool_status(pool);
}
