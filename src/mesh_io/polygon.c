/* Ear clipping. An ear is a convex corner whose triangle holds no other corner, as seen along the
 * polygon's mean normal. */
#include "mesh_io/readers.h"

#include <string.h>

/* The sine of an angle that counts as straight; above rounding errors a million diameters away. */
static const double STRAIGHT = 1e-8;

typedef struct {
  const Vec3 *vertices;
  Index *corner;
  int count;
  Vec3 normal; /* of length 1, or 0 */
} Outline;

static Vec3 get_point(const Outline *outline, int i) {
  return outline->vertices[outline->corner[(i + outline->count) % outline->count]];
}

static Vec3 compute_mean_normal(const Outline *outline) {
  Vec3 sum = {0}, first = get_point(outline, 0);
  for (int i = 2; i < outline->count; i++)
    sum = vec3_add(sum, vec3_cross(vec3_sub(get_point(outline, i - 1), first),
                                   vec3_sub(get_point(outline, i), first)));
  return vec3_norm(sum) > 0 ? vec3_unit(sum) : sum;
}

/* Along the axis about which the path a, b, c turns; as long as the sine of that turn. */
static Vec3 compute_turn(Vec3 a, Vec3 b, Vec3 c) {
  double lengths = vec3_distance(a, b) * vec3_distance(b, c);
  return vec3_scale(lengths > 0 ? 1 / lengths : 0, vec3_cross(vec3_sub(b, a), vec3_sub(c, b)));
}

static bool is_straight(const Outline *outline, int i) {
  return vec3_norm(compute_turn(get_point(outline, i - 1), get_point(outline, i),
                                get_point(outline, i + 1))) <= STRAIGHT;
}

static bool is_ear(const Outline *outline, int i) {
  Vec3 ear[4] = {get_point(outline, i - 1), get_point(outline, i), get_point(outline, i + 1),
                 get_point(outline, i - 1)};
  if (vec3_dot(compute_turn(ear[0], ear[1], ear[2]), outline->normal) <= STRAIGHT)
    return false;
  for (int j = i + 2; j < i + outline->count - 1; j++) {
    Vec3 other = get_point(outline, j);
    bool within = true; /* a corner that is visited twice, as on a bridge to a hole, is not */
    for (int k = 0; k < 3 && within; k++)
      within = vec3_distance(other, ear[k]) > 0 &&
               vec3_dot(compute_turn(ear[k], ear[k + 1], other), outline->normal) >= -STRAIGHT;
    if (within)
      return false;
  }
  return true;
}

/* The first corner from `start` on that passes the test, or NONE. */
static int find_corner(const Outline *outline, int start, bool (*test)(const Outline *, int)) {
  for (int i = start; i < start + outline->count; i++)
    if (test(outline, i % outline->count))
      return i % outline->count;
  return NONE;
}

Status add_polygon(RawMesh *raw, int64_t count, Index *corner, Index group_set) {
  if (count == 3)
    return add_raw_triangle(raw, corner[0], corner[1], corner[2], group_set);
  if (count > MAX_CORNERS)
    return set_error(MINIBEM_BAD_INPUT, "a polygon has %lld corners, and the limit is %d",
                     (long long)count, MAX_CORNERS);
  raw->changes[count < 3 ? IGNORED_LINES : SPLIT_POLYGONS]++;
  if (count < 3)
    return MINIBEM_OK;

  Outline outline = {raw->vertices, corner, (int)count, {0, 0, 0}};
  outline.normal = compute_mean_normal(&outline);
  /* The shorter diagonal of a quadrangle makes the better triangles. Rounding must not decide. */
  int i = vec3_distance(get_point(&outline, 0), get_point(&outline, 2)) <
          1.001 * vec3_distance(get_point(&outline, 1), get_point(&outline, -1));
  Status status = MINIBEM_OK;
  for (int n = outline.count; n >= 3 && !status; n = --outline.count) {
    int ear = find_corner(&outline, i, is_ear);
    i = ear != NONE ? ear : find_corner(&outline, i, is_straight);
    if (i == NONE) {
      Vec3 near = get_point(&outline, 0);
      return set_error(MINIBEM_BAD_INPUT, "the polygon at (%g, %g, %g) crosses itself", near.x,
                       near.y, near.z);
    }
    status =
        add_raw_triangle(raw, corner[(i + n - 1) % n], corner[i], corner[(i + 1) % n], group_set);
    memmove(&corner[i], &corner[i + 1], (n - i - 1) * sizeof *corner);
    i++; /* passing over the next corner avoids a fan of slivers */
  }
  return status;
}
