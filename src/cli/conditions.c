#include "cli/problem.h"

#include "base/types.h"
#include "cli/values.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LISTED_GROUPS = 30 };

static void add_to_index(json_t *index, const char *key, int64_t value) {
  if (!json_object_get(index, key))
    json_object_set_new(index, key, json_array());
  json_array_append_new(json_object_get(index, key), json_integer(value));
}

/* Maps each name, and each tag that is not also a name, to an array of named groups. */
static json_t *index_named_groups(const minibem_mesh_info *mesh) {
  json_t *names = json_object();
  json_auto_t *tags = json_object();
  for (int64_t i = 0; i < mesh->named_group_count; i++) {
    char tag[24];
    snprintf(tag, sizeof tag, "%" PRId64, mesh->named_groups[i].tag);
    add_to_index(names, mesh->named_groups[i].name, i);
    if (mesh->named_groups[i].tag >= 0)
      add_to_index(tags, tag, i);
  }
  json_object_update_missing(names, tags);
  return names;
}

static Status refuse_group(const char *name, const minibem_mesh_info *mesh) {
  set_error(MINIBEM_BAD_INPUT, "there is no group '%.80s'; the mesh has", name);
  for (int64_t i = 0; i < MIN(mesh->named_group_count, MAX_LISTED_GROUPS); i++) {
    const minibem_named_group *named = &mesh->named_groups[i];
    set_error(MINIBEM_BAD_INPUT, "%s%s '%s'", minibem_message(), i ? "," : "", named->name);
    if (named->tag >= 0)
      set_error(MINIBEM_BAD_INPUT, "%s (tag %" PRId64 ")", minibem_message(), named->tag);
  }
  if (mesh->named_group_count > MAX_LISTED_GROUPS)
    set_error(MINIBEM_BAD_INPUT, "%s and %" PRId64 " more", minibem_message(),
              mesh->named_group_count - MAX_LISTED_GROUPS);
  return MINIBEM_BAD_INPUT;
}

static Status assign_condition(Condition *target, Condition source) {
  if (target->group && target->value != source.value)
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' contradicts '%.80s' on the triangles of both",
                     source.group, target->group);
  *target = source;
  return MINIBEM_OK;
}

/* `assigned` has an entry for each of the mesh's groups, and then one for `all`. */
static Status apply_condition(Condition condition, const json_t *index,
                              const minibem_mesh_info *mesh, Condition *assigned, Pool *pool) {
  const char *name = pool_printf(pool, "%.*s", condition.length, condition.group);
  if (!name)
    return pool_status(pool);
  const json_t *matches = json_object_get(index, name);
  if (!matches)
    return strcasecmp(name, "all") ? refuse_group(name, mesh)
                                   : assign_condition(&assigned[mesh->groups], condition);
  Status status = MINIBEM_OK;
  for (size_t i = 0; i < json_array_size(matches); i++) {
    const minibem_named_group *named =
        &mesh->named_groups[json_integer_value(json_array_get(matches, i))];
    for (int64_t k = 0; !status && k < named->group_count; k++)
      status = assign_condition(&assigned[named->groups[k]], condition);
  }
  return status;
}

static Status read_values(const json_t *options, const char *name, bool invert,
                          const minibem_mesh_info *mesh, const double **result, Pool *pool) {
  const json_t *texts = json_object_get(options, name);
  if (!texts)
    return MINIBEM_OK;
  double complex *values = pool_alloc(pool, mesh->groups, sizeof *values);
  Condition *assigned = pool_alloc(pool, mesh->groups + 1, sizeof *assigned);
  json_auto_t *index = index_named_groups(mesh);
  *result = (const double *)values;
  Status status = pool_status(pool);
  for (size_t i = 0; i < json_array_size(texts) && !status; i++) {
    Condition condition;
    const char *text = json_string_value(json_array_get(texts, i));
    if (!(status = parse_condition(text ? text : "", &condition)))
      status = apply_condition(condition, index, mesh, assigned, pool);
  }
  for (int64_t g = 0; !status && g < mesh->groups; g++) {
    Condition condition = assigned[assigned[g].group ? g : mesh->groups];
    values[g] = invert && condition.group ? 1 / condition.value : condition.value;
  }
  return status ? set_error(status, "--%s: %s", name, minibem_message()) : MINIBEM_OK;
}

Status conditions_from(const json_t *values, const minibem_mesh_info *mesh,
                       minibem_problem *problem, Pool *pool) {
  Status status = read_values(values, "velocity", false, mesh, &problem->velocity, pool);
  return status ? status : read_values(values, "impedance", true, mesh, &problem->admittance, pool);
}
