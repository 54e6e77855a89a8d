/* Containers of indices: a hash table, a renumbering map and disjoint sets. */
#ifndef MESH_TABLE_H
#define MESH_TABLE_H

#include "base/pool.h"
#include "base/types.h"

#include <string.h>

enum { NONE = -1 };

typedef struct {
  int64_t a, b, c;
} Key;

typedef struct {
  Key key;
  Index value;
} TableEntry;

/* A hash table. Set `pool` in a zeroed Table before use. */
typedef struct {
  Pool *pool;
  TableEntry *entries; /* in the order of their insertion */
  Index count;
  Index *slots; /* 1 + the number of an entry, or 0; at most half are in use */
  size_t slot_count;
  Index spare;
} Table;

/* NONE if the key is absent. */
Index table_get(const Table *table, Key key);

/* The place of the key's value, valid until the next call. A new key has the value NONE. When
 * memory runs out every key looks new, so a loop may test the pool after its end. */
Index *table_put(Table *table, Key key);

/* Keys that do not depend on the order of the vertices. */
static inline Key edge_key(Index a, Index b) { return (Key){MIN(a, b), MAX(a, b), 0}; }

static inline Key triangle_key(Index a, Index b, Index c) {
  Key edge = edge_key(a, b);
  return (Key){MIN(edge.a, c), MAX(edge.a, MIN(edge.b, c)), MAX(edge.b, c)};
}

/* An array of `count` entries, all NONE; or NULL. */
static inline Index *create_index_map(Pool *pool, Index count) {
  Index *map = pool_alloc(pool, count, sizeof *map);
  return map ? memset(map, NONE, count * sizeof *map) : NULL;
}

/* Maps old indices to 0, 1, 2 and so on, in the order of their first occurrences. */
static inline Index renumber(Index *map, Index old, Index *count) {
  if (map[old] == NONE)
    map[old] = (*count)++;
  return map[old];
}

/* ---- Disjoint sets of the numbers 0 to count - 1; the smallest member represents its set ---- */

static inline Index *sets_new(Pool *pool, Index count) {
  Index *parent = pool_alloc(pool, count, sizeof *parent);
  for (Index i = 0; parent && i < count; i++)
    parent[i] = i;
  return parent;
}

static inline Index sets_find(Index *parent, Index i) {
  while (parent[i] != i)
    i = parent[i] = parent[parent[i]];
  return i;
}

static inline void sets_join(Index *parent, Index a, Index b) {
  a = sets_find(parent, a);
  b = sets_find(parent, b);
  parent[MAX(a, b)] = MIN(a, b);
}

#endif
