/* From a run of functions to packets of elements. */
#include "integrals/quadrature.h"

void REAL(pack_elements)(const Quadrature *quadrature, const Space *space, const Index *origin,
                         Index count, Index first, Packet *packets) {
  for (Index e = 0; e < (Index)padded(count); e += LANES) {
    Packet *packet = &packets[first + e / LANES];
    Lanes3 arm[3];
    for (int lane = 0; lane < LANES; lane++) {
      Element element = space_element(space, origin[MIN(e + lane, count - 1)]);
      for (int k = 0; k < 3; k++)
        lanes3_set(&arm[k], lane, vec3_scale(quadrature->scale, element_arm(&element, k)));
      Vec3 centroid =
          vec3_sub(vec3_sub(element.corner[0], quadrature->centre), element_arm(&element, 0));
      centroid = vec3_scale(quadrature->scale, centroid);
      /* A grid of 2^-24 is exact in single precision, since no coordinate exceeds 1. */
      Vec3 high = vec3_scale(0x1p24, centroid);
      high = vec3_scale(0x1p-24, (Vec3){rint(high.x), rint(high.y), rint(high.z)});
      lanes3_set(&packet->high, lane, high);
      lanes3_set(&packet->low, lane, vec3_sub(centroid, high));
    }
    packet->skew = (Lanes3){0};
    packet->radius2 = (Lanes){0};
    for (int k = 0; k < 3; k++) {
      Lanes length2 = lanes3_dot(arm[k], arm[k]);
      packet->skew = lanes3_add(packet->skew, lanes3_scale(length2 * (real)(1. / 30), arm[k]));
      packet->radius2 = lanes_max(packet->radius2, length2);
    }
    packet->u = lanes3_scale(lanes_of((real)(-1 / sqrt(8))), arm[2]);
    packet->v = lanes3_scale(lanes_of((real)(1 / sqrt(24))), lanes3_sub(arm[0], arm[1]));
    Lanes uu = lanes3_dot(packet->u, packet->u);
    Lanes uv = lanes3_dot(packet->u, packet->v);
    Lanes vv = lanes3_dot(packet->v, packet->v);
    packet->second = uu + vv;
    packet->fourth = (real)2.4 * (uu * uu + vv * vv) + (real)1.6 * uu * vv + (real)3.2 * uv * uv;
  }
}

/* The function of a triangle's shape, counted from the patch's first; or -1 if it has no such. */
static Index function_of(const Patch *patch, const Space *space, Index triangle, int shape) {
  const Mesh *mesh = space->mesh;
  Index origin = shape < 3 ? mesh->triangle_count + mesh->triangles[triangle][shape] : triangle;
  Index function = space->place[origin] - patch->first;
  return function >= 0 && function < patch->count ? function : -1;
}

/* Each triangle is listed once, by the first of its functions. */
static void list_triangles(Patch *patch, const Space *space, Pool *pool) {
  int shapes = shapes_of(space);
  Index *origin = NULL;
  patch->elements = 0;
  for (Index i = 0; i < patch->count; i++) {
    const Index *support = NULL;
    Index count = space_support(space, patch->first + i, &support);
    origin = patch_buffer(patch, ORIGINS, patch->elements + count, sizeof *origin, pool);
    for (Index t = 0; origin && t < count; t++) {
      bool listed = false;
      for (int shape = 0; shape < shapes; shape++)
        listed |= (uint32_t)function_of(patch, space, support[t], shape) < (uint32_t)i;
      origin[patch->elements] = support[t];
      patch->elements += !listed;
    }
  }
  patch->origin = origin;
  patch->stride = padded(patch->elements);
  patch->slots = (Index)(shapes * patch->stride);
  Index *function = patch->function =
      patch_buffer(patch, FUNCTIONS, patch->slots, sizeof(Index), pool);
  for (int shape = 0; shape < shapes && origin && function; shape++)
    for (Index e = 0; e < (Index)patch->stride; e++)
      *function++ = e < patch->elements ? function_of(patch, space, origin[e], shape) : -1;
}

static void face_element(const Patch *patch, const Space *space, double scale, Index e) {
  Facing *facing = &patch->facings[e / LANES];
  int lane = e % LANES;
  const Mesh *mesh = space->mesh;
  Index triangle = patch->origin[e];
  double complex factor[2] = {space->term[VALUE].factor,
                              scale * space->term[NORMAL_DERIVATIVE].factor};
  if (space->group_factor)
    factor[VALUE] = space->group_factor[mesh->group[triangle]];
  if (space->term[NORMAL_DERIVATIVE].functions == BASIS_P0 && !mesh->closed[triangle])
    factor[NORMAL_DERIVATIVE] = 0;
  for (int term = VALUE; term <= NORMAL_DERIVATIVE; term++) {
    lane_set(&facing->factor[term][0], lane, creal(factor[term]));
    lane_set(&facing->factor[term][1], lane, cimag(factor[term]));
  }
  lane_set(&facing->share[0], lane, 1);
  if (!mesh)
    return;
  Element element = element_of(mesh, triangle);
  double area = element_area(&element);
  lanes3_set(&facing->normal, lane, vec3_scale(0.5 / area, element_normal(&element)));
  if (!patch->function)
    return;
  for (int k = 0; k < 3; k++)
    lanes3_set(&facing->curl[k], lane,
               vec3_scale(0.5 / (area * scale), element_edge(&element, k + 2, k + 1)));
  for (int shape = 0; shape < shapes_of(space); shape++) {
    double share = shape < 3 ? area / space->stars.integral[mesh->triangles[triangle][shape]] : 1;
    lane_set(&facing->share[shape], lane,
             patch->function[shape * patch->stride + e] < 0 ? 0 : share);
  }
}

bool REAL(patch_set)(Patch *patch, const Integral *integral, int role, Index first, Index count,
                     Pool *pool) {
  const Quadrature *quadrature = integral->quadrature;
  const Space *space = integral->space[role];
  patch->role = role;
  patch->shapes = shapes_of(space);
  patch->first = first;
  patch->count = patch->elements = patch->slots = count;
  patch->stride = padded(count);
  patch->origin = space->origin + first;
  patch->function = NULL;
  if (space_has(space, BASIS_P1))
    list_triangles(patch, space, pool);
  size_t packets = patch->stride / LANES;
  bool reuse = quadrature->packets[role] && first % PADDING == 0;
  Packet *own = reuse ? NULL : patch_buffer(patch, PACKETS, packets, sizeof(Packet), pool);
  patch->packets = reuse ? quadrature->packets[role] + first / LANES : own;
  patch->facings =
      quadrature->plain ? NULL : patch_buffer(patch, FACINGS, packets, sizeof(Facing), pool);
  if (pool->failed || !patch->packets)
    return false;
  if (own)
    REAL(pack_elements)(quadrature, space, patch->origin, patch->elements, 0, own);
  if (patch->facings) {
    memset(patch->facings, 0, packets * sizeof(Facing));
    for (Index e = 0; e < patch->elements; e++)
      face_element(patch, space, quadrature->scale, e);
    Lanes radius2 = {0};
    for (size_t p = 0; p < packets; p++)
      radius2 = lanes_max(radius2, patch->packets[p].radius2);
    patch->radius2 = lanes_largest(radius2);
  }
  return true;
}

/* Transposed, so that each addition serves a vector of fields. */
bool REAL(patch_collect)(Patch *patch, size_t fields, const real *slots, size_t slot_stride,
                         real *functions, size_t stride, Pool *pool) {
  size_t count = padded(patch->count);
  Lanes *sums = patch_buffer(patch, SUMS, 1 + count, sizeof *sums, pool);
  if (!sums++) /* sums[-1] takes the slots that have no function */
    return false;
  for (size_t first = 0; first < fields; first += LANES) {
    size_t last = MIN(first + LANES, fields) - 1;
    Lanes tile[LANES];
    memset(sums, 0, count * sizeof *sums);
    for (Index slot = 0; slot < patch->slots; slot += LANES) {
      UNROLL
      for (size_t i = 0; i < LANES; i++)
        tile[i] = lanes_load(slots + MIN(first + i, last) * slot_stride + slot);
      lanes_transpose(tile);
      UNROLL
      for (int i = 0; i < LANES; i++)
        sums[patch->function[slot + i]] += tile[i];
    }
    for (size_t function = 0; function < count; function += LANES) {
      lanes_transpose(sums + function);
      for (size_t field = first; field <= last; field++)
        lanes_store(functions + field * stride + function, sums[function + field - first]);
    }
  }
  return true;
}
