/* The groups that a file names, and the sets of them to which its triangles belong. */
#ifndef MESH_GROUPS_H
#define MESH_GROUPS_H

#include "base/text.h"
#include "mesh/mesh.h"
#include "mesh/table.h"

/* A conductor is made of primary members only. An OBJ material is a secondary membership. */
typedef enum { PRIMARY, SECONDARY } Membership;

/* Groups and sets are indices, and NONE is the empty set. Equal sets have equal indices. After an
 * allocation failure every function gives NONE. */
typedef struct {
  Table groups, sets;
  Text *names; /* in the file's buffer; empty for a group that has only a tag */
  struct SetNode *nodes;
} GroupTable;

static inline GroupTable create_group_table(Pool *pool) {
  return (GroupTable){.groups.pool = pool, .sets.pool = pool};
}

/* Finds or creates the Gmsh group of that dimension and tag. A nonempty `name` declares it. */
Index intern_tagged_group(GroupTable *table, int dimension, int64_t tag, Text name);

/* Finds or creates the group `name` or, if that is empty, the surface group `tag`. */
Index intern_named_group(GroupTable *table, Text name, int64_t tag);

/* Returns `set` with `group` added, unless that is NONE. */
Index add_to_set(GroupTable *table, Index set, Index group, Membership membership);

Index unite_sets(GroupTable *table, Index first, Index second);

static inline Index intern_singleton_set(GroupTable *table, Text name, int64_t tag) {
  return add_to_set(table, NONE, intern_named_group(table, name, tag), PRIMARY);
}

/* On entry, mesh->group has the set of each triangle. Sets it, and all else about groups. */
Status build_groups(const GroupTable *table, Mesh *mesh);

#endif
