#include "output/survey.h"

#include "base/vec3.h"
#include "output/escape.h"
#include "output/json.h"

#include <inttypes.h>

enum { SHOWN_FAULTS = 5 /* of each kind */, SHOWN_PARTS = 30 };

static const char *const fault_names[] = {"rim", "junction", "pinch", "contact", "crack"};

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void print_fault(const minibem_mesh_info *mesh, const minibem_fault *fault) {
  int a = mesh->body[fault->triangles[0]] + 1, b = mesh->body[fault->triangles[1]] + 1;
  printf("Fault     ");
  if (fault->kind == MINIBEM_RIM)
    printf("a hole or a screen's rim, of %" PRId64 " open edge%s,", fault->count,
           plural(fault->count));
  else if (fault->kind == MINIBEM_JUNCTION)
    printf("%" PRId64 " non-manifold edge%s", fault->count, plural(fault->count));
  else if (fault->kind == MINIBEM_PINCH)
    printf("two pieces touch in one vertex, and so are one body,");
  else if (fault->kind == MINIBEM_CRACK)
    printf("a crack or T-junction begins");
  else if (a == b)
    printf("body %d intersects or touches itself", a);
  else
    printf("bodies %d and %d intersect or touch", MIN(a, b), MAX(a, b));
  printf(" at (%.6g, %.6g, %.6g) m\n", fault->at[0], fault->at[1], fault->at[2]);
}

void survey_print(const char *name, const minibem_mesh_info *mesh) {
  printf("Mesh      ");
  print_escaped(stdout, name);
  printf(": %" PRId64 " triangle%s, %" PRId64 " bod%s, %.4g x %.4g x %.4g m\n", mesh->triangles,
         plural(mesh->triangles), mesh->bodies, mesh->bodies == 1 ? "y" : "ies",
         mesh->high[0] - mesh->low[0], mesh->high[1] - mesh->low[1], mesh->high[2] - mesh->low[2]);
  if (*mesh->repairs)
    printf("Repairs   %s\n", mesh->repairs);
  printf(
      "Shape     longest edge %.3g m; the worst triangle, at (%.6g, %.6g, %.6g) m, is %.3g times "
      "as long as high\n",
      mesh->longest_edge, mesh->worst_at[0], mesh->worst_at[1], mesh->worst_at[2],
      mesh->worst_aspect);
  for (int64_t f = 0, of_kind = 0; f < mesh->fault_count; f++) {
    const minibem_fault *fault = &mesh->faults[f];
    if (++of_kind <= SHOWN_FAULTS)
      print_fault(mesh, fault);
    if (f + 1 < mesh->fault_count && fault[1].kind == fault->kind)
      continue;
    if (of_kind > SHOWN_FAULTS)
      printf("Fault     and %" PRId64 " more such, which a report lists\n", of_kind - SHOWN_FAULTS);
    of_kind = 0;
  }
}

double *survey_areas(const minibem_mesh_info *mesh, const int32_t *part, int64_t count,
                     Pool *pool) {
  double *areas = pool_alloc(pool, count, sizeof *areas);
  for (int64_t t = 0; areas && t < mesh->triangles; t++) {
    Vec3 corner[3];
    for (int k = 0; k < 3; k++)
      corner[k] = vec3_from(mesh->xyz + 3 * (size_t)mesh->corners[3 * t + k]);
    areas[part[t]] +=
        vec3_norm(vec3_cross(vec3_sub(corner[1], corner[0]), vec3_sub(corner[2], corner[0]))) / 2;
  }
  return areas;
}

/* Ends a line with an area, and a corner of the first triangle t with parts[t] == part. */
static void print_area(const minibem_mesh_info *mesh, const int32_t *parts, int32_t part,
                       double area) {
  int64_t t = 0;
  while (parts[t] != part)
    t++;
  const double *at = mesh->xyz + 3 * (size_t)mesh->corners[3 * t];
  printf(": area %.6g m^2, through (%.6g, %.6g, %.6g) m\n", area, at[0], at[1], at[2]);
}

static void print_named_group(const minibem_mesh_info *mesh, const minibem_named_group *named,
                              const double *group_areas) {
  printf("Group     ");
  print_escaped(stdout, named->name);
  if (named->tag >= 0)
    printf(" (tag %" PRId64 ")", named->tag);
  double area = 0;
  for (int64_t i = 0; i < named->group_count; i++)
    area += group_areas[named->groups[i]];
  print_area(mesh, mesh->group, named->groups[0], area);
}

Status survey_print_parts(const minibem_mesh_info *mesh) {
  SCOPED_POOL(pool);
  const double *body_areas = survey_areas(mesh, mesh->body, mesh->bodies, &pool);
  const double *group_areas = survey_areas(mesh, mesh->group, mesh->groups, &pool);
  for (int32_t body = 0; body_areas && body < MIN(mesh->bodies, SHOWN_PARTS); body++) {
    printf("Body      %d", body + 1);
    print_area(mesh, mesh->body, body, body_areas[body]);
  }
  if (mesh->bodies > SHOWN_PARTS)
    printf("Body      and %" PRId64 " more\n", mesh->bodies - SHOWN_PARTS);
  for (int64_t i = 0; group_areas && i < MIN(mesh->named_group_count, SHOWN_PARTS); i++)
    print_named_group(mesh, &mesh->named_groups[i], group_areas);
  if (mesh->named_group_count > SHOWN_PARTS)
    printf("Group     and %" PRId64 " more\n", mesh->named_group_count - SHOWN_PARTS);
  return pool_status(&pool);
}

void survey_add(json_t *object, const minibem_mesh_info *mesh) {
  json_set_integer(object, "triangles", mesh->triangles);
  json_set_integer(object, "vertices", mesh->vertices);
  json_set_integer(object, "bodies", mesh->bodies);
  json_set_integer(object, "groups", mesh->groups);
  json_set_number(object, "size", mesh->size);
  json_set_text(object, "repairs", mesh->repairs);
  json_set_number(object, "longest_edge", mesh->longest_edge);
  json_object_set_new(
      object, "worst_triangle",
      json_pack("{sf so}", "aspect", mesh->worst_aspect, "at", json_numbers(mesh->worst_at, 3)));
  json_t *list = json_add_array(object, "faults");
  for (int64_t f = 0; f < mesh->fault_count; f++) {
    const minibem_fault *fault = &mesh->faults[f];
    json_array_append_new(
        list, json_pack("{ss sI so s[ii]}", "kind", fault_names[fault->kind], "count",
                        (json_int_t)fault->count, "at", json_numbers(fault->at, 3), "bodies",
                        mesh->body[fault->triangles[0]] + 1, mesh->body[fault->triangles[1]] + 1));
  }
}
