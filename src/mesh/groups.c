#include "mesh/groups.h"

#include <stdio.h>
#include <string.h>

/* A set is a linked list that shares its tail with other sets. */
typedef struct SetNode {
  Index group, next;
  Index max_group; /* of this node and its tail */
  Membership membership;
} SetNode;

/* ---- Groups: the key is {tag, dimension}, or {hash of the name, 0, its length} ---- */

static Index intern_group(GroupTable *table, Key key, Text name) {
  Index *group = table_put(&table->groups, key);
  table->names = pool_reserve(table->groups.pool, table->names, table->groups.count, sizeof name);
  if (table->groups.pool->failed)
    return NONE;
  if (*group == NONE)
    *group = table->groups.count - 1;
  if (name.length)
    table->names[*group] = name;
  return *group;
}

Index intern_tagged_group(GroupTable *table, int dimension, int64_t tag, Text name) {
  return intern_group(table, (Key){tag, dimension, 0}, name);
}

Index intern_named_group(GroupTable *table, Text name, int64_t tag) {
  if (!name.length)
    return intern_tagged_group(table, 2, tag, name);
  uint64_t hash = 0;
  for (size_t i = 0; i < name.length; i++)
    hash = hash_integer(hash ^ (unsigned char)name.start[i]);
  return intern_group(table, (Key){(int64_t)hash, 0, (int64_t)name.length}, name);
}

/* The group's name as valid UTF-8, or else its tag. */
static char *format_group_name(const GroupTable *table, Index group, Pool *pool) {
  Text name = table->names[group];
  return name.length ? convert_to_utf8(name, pool)
                     : pool_printf(pool, "%lld", (long long)table->groups.entries[group].key.a);
}

/* ---- Sets: the key is a 128-bit hash that does not depend on the order, and the size ---- */

Index add_to_set(GroupTable *table, Index set, Index group, Membership membership) {
  if (group == NONE || table->sets.pool->failed)
    return set;
  for (Index s = set; s != NONE && table->nodes[s].max_group >= group; s = table->nodes[s].next)
    if (table->nodes[s].group == group && table->nodes[s].membership == membership)
      return set;
  Key key = set == NONE ? (Key){0} : table->sets.entries[set].key;
  uint64_t hash = hash_integer(2 * (uint64_t)group + membership);
  Index *result = table_put(
      &table->sets, (Key){key.a ^ (int64_t)hash, key.b ^ (int64_t)hash_integer(hash), key.c + 1});
  SetNode *nodes = pool_reserve(table->sets.pool, table->nodes, table->sets.count, sizeof *nodes);
  if (table->sets.pool->failed)
    return NONE;
  table->nodes = nodes;
  if (*result == NONE) {
    *result = table->sets.count - 1;
    Index max_group = set == NONE ? group : MAX(group, nodes[set].max_group);
    nodes[*result] = (SetNode){group, set, max_group, membership};
  }
  return *result;
}

Index unite_sets(GroupTable *table, Index first, Index second) {
  for (Index s = second; s != NONE && s != first; s = table->nodes[s].next)
    first = add_to_set(table, first, table->nodes[s].group, table->nodes[s].membership);
  return first;
}

/* ---- The mesh's groups: one for each set that a triangle has ---- */

/* Of a group of the file. */
typedef struct {
  minibem_named_group *named; /* NULL if no triangle belongs to it */
  int32_t *groups;            /* named->groups */
  Index primary_triangle_count;
  Index conductor_size; /* the number of the mesh's groups of which it is the conductor */
  Index conductor;
} GroupUsage;

typedef struct {
  Index set, triangle_count, owner;
} MeshGroup;

typedef struct {
  const GroupTable *table;
  Mesh *mesh;
  MeshGroup *groups;
  GroupUsage *usage;
} GroupBuilder;

static void list_named_groups(GroupBuilder *builder) {
  const GroupTable *table = builder->table;
  Mesh *mesh = builder->mesh;
  minibem_named_group *named = pool_alloc(&mesh->pool, table->groups.count, sizeof *named);
  mesh->named_groups = named;
  for (Index g = 0; named && g < mesh->group_count; g++)
    for (Index s = builder->groups[g].set; s != NONE; s = table->nodes[s].next) {
      SetNode node = table->nodes[s];
      GroupUsage *usage = &builder->usage[node.group];
      usage->primary_triangle_count +=
          node.membership == PRIMARY ? builder->groups[g].triangle_count : 0;
      if (!usage->named) {
        Key key = table->groups.entries[node.group].key;
        usage->named = &named[mesh->named_group_count++];
        usage->named->name = format_group_name(table, node.group, &mesh->pool);
        usage->named->tag = key.c ? -1 : key.a;
      }
      if (!usage->groups || usage->groups[usage->named->group_count - 1] != g)
        POOL_APPEND(&mesh->pool, usage->groups, usage->named->group_count, g);
      usage->named->groups = usage->groups;
    }
}

/* The owner of one of the mesh's groups is its smallest primary named group. The owners are the
 * conductors. */
static void assign_conductors(GroupBuilder *builder) {
  const SetNode *nodes = builder->table->nodes;
  GroupUsage *usage = builder->usage;
  Mesh *mesh = builder->mesh;
  for (Index g = 0; g < mesh->group_count; g++) {
    Index owner = NONE;
    for (Index s = builder->groups[g].set; s != NONE; s = nodes[s].next)
      if (nodes[s].membership == PRIMARY &&
          (owner == NONE ||
           usage[nodes[s].group].primary_triangle_count <= usage[owner].primary_triangle_count))
        owner = nodes[s].group;
    if (!usage[owner].conductor_size++) {
      usage[owner].conductor = mesh->conductor_count++;
      mesh->conductor_names[usage[owner].conductor] = usage[owner].named->name;
    }
    builder->groups[g].owner = owner;
    mesh->group_conductor[g] = usage[owner].conductor;
  }
}

/* One of the mesh's groups has its owner's name, unless the owner has several. It then has the
 * name of a named group that equals it, or else all its names, joined by '+'. */
static void name_group(const GroupBuilder *builder, Index g) {
  const SetNode *nodes = builder->table->nodes;
  const GroupUsage *owner = &builder->usage[builder->groups[g].owner];
  const minibem_named_group *named = owner->conductor_size == 1 ? owner->named : NULL;
  char joined[MESSAGE_SIZE];
  int length = snprintf(joined, sizeof joined, "%s", owner->named->name);
  for (Index s = builder->groups[g].set; !named && s != NONE; s = nodes[s].next) {
    const minibem_named_group *other = builder->usage[nodes[s].group].named;
    if (other->group_count == 1)
      named = other;
    else if (other != owner->named && length + 1 + strlen(other->name) < sizeof joined)
      length += snprintf(joined + length, sizeof joined - length, "+%s", other->name);
  }
  Mesh *mesh = builder->mesh;
  const char *name = named ? named->name : length < MESSAGE_SIZE ? joined : owner->named->name;
  mesh->group_names[g] = pool_printf(&mesh->pool, "%s", name);
  mesh->group_tags[g] = named ? named->tag : -1;
}

static const char *describe_overlap(const GroupBuilder *builder) {
  const SetNode *nodes = builder->table->nodes;
  for (Index g = 0; g < builder->mesh->group_count; g++)
    for (Index s = builder->groups[g].set; s != NONE; s = nodes[s].next) {
      const GroupUsage *other = &builder->usage[nodes[s].group];
      const GroupUsage *owner = &builder->usage[builder->groups[g].owner];
      if (nodes[s].membership == PRIMARY && other != owner && other->conductor_size)
        return pool_printf(&builder->mesh->pool,
                           "the groups '%.80s' and '%.80s' share triangles, and a triangle can "
                           "belong to only one conductor; remove one of the two groups",
                           other->named->name, owner->named->name);
    }
  return NULL;
}

/* Gmsh declares the names of volumes in a surface mesh too, so those count only if some triangles
 * have no physical tag. */
static const char *describe_unused_names(const GroupBuilder *builder, Pool *scratch) {
  enum { MAX_LISTED_NAMES = 8 };
  const GroupTable *table = builder->table;
  Index untagged = table_get(&table->groups, (Key){0, 2, 0});
  bool has_untagged = untagged != NONE && builder->usage[untagged].named;
  const char *list = "";
  int count = 0;
  for (Index group = 0; list && group < table->groups.count && count < MAX_LISTED_NAMES; group++) {
    Key key = table->groups.entries[group].key;
    if (builder->usage[group].named || !table->names[group].length ||
        !(key.b == 2 || (key.b == 3 && has_untagged)))
      continue;
    const char *name = format_group_name(table, group, scratch);
    list = name ? pool_printf(scratch, "%s%s'%.80s'", list, count++ ? ", " : "", name) : NULL;
  }
  return list && count ? pool_printf(&builder->mesh->pool,
                                     "the file declares %s, which no triangle carries; save the "
                                     "elements with their physical tags, or delete those names",
                                     list)
                       : NULL;
}

Status build_groups(const GroupTable *table, Mesh *mesh) {
  SCOPED_POOL(scratch);
  Index set_count = table->sets.count, *set_map = create_index_map(&scratch, set_count);
  GroupBuilder builder = {table, mesh, pool_alloc(&scratch, set_count, sizeof(MeshGroup)),
                          pool_alloc(&scratch, table->groups.count, sizeof(GroupUsage))};
  if (scratch.failed)
    return pool_status(&scratch);
  for (Index t = 0; t < mesh->triangle_count; t++) {
    Index set = mesh->group[t], g = mesh->group[t] = renumber(set_map, set, &mesh->group_count);
    builder.groups[g].set = set;
    builder.groups[g].triangle_count++;
  }
  mesh->group_tags = pool_alloc(&mesh->pool, set_count, sizeof *mesh->group_tags);
  mesh->group_names = pool_alloc(&mesh->pool, set_count, sizeof *mesh->group_names);
  mesh->group_conductor = pool_alloc(&mesh->pool, set_count, sizeof *mesh->group_conductor);
  mesh->conductor_names = pool_alloc(&mesh->pool, set_count, sizeof *mesh->conductor_names);
  list_named_groups(&builder);
  if (mesh->pool.failed)
    return pool_status(&mesh->pool);
  assign_conductors(&builder);
  for (Index g = 0; g < mesh->group_count; g++)
    name_group(&builder, g);
  const char *unused = describe_unused_names(&builder, &scratch);
  mesh->conductor_error = unused ? unused : describe_overlap(&builder);
  return pool_status(scratch.failed ? &scratch : &mesh->pool);
}
