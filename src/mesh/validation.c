#include "mesh/validation.h"

#include "mesh/table.h"

#define POSITION "(%.6g, %.6g, %.6g) m"
#define XYZ(at) (at)[0], (at)[1], (at)[2]

static Status refuse_contact(const Mesh *mesh, const minibem_fault *fault,
                             const char *consequence) {
  Index a = mesh->body[fault->triangles[0]] + 1, b = mesh->body[fault->triangles[1]] + 1;
  if (a == b)
    return set_error(MINIBEM_BAD_INPUT, "body %d intersects or touches itself at " POSITION "; %s",
                     a, XYZ(fault->at), consequence);
  return set_error(MINIBEM_BAD_INPUT, "bodies %d and %d intersect or touch at " POSITION "; %s",
                   MIN(a, b), MAX(a, b), XYZ(fault->at), consequence);
}

static const minibem_fault *find_fault(const Mesh *mesh, minibem_fault_kind kind) {
  for (Index f = 0; f < mesh->fault_count; f++)
    if (mesh->faults[f].kind == kind)
      return &mesh->faults[f];
  return NULL;
}

Status append_contact_hint(const Mesh *mesh) {
  const minibem_fault *fault = find_fault(mesh, MINIBEM_CONTACT);
  if (!fault && !(fault = find_fault(mesh, MINIBEM_JUNCTION)))
    return MINIBEM_INVALID;
  return set_error(MINIBEM_INVALID,
                   "%s; surfaces touch at " POSITION ": try the outer surface of their union",
                   minibem_message(), XYZ(fault->at));
}

Status mesh_is_solid(const Mesh *mesh, const char *user) {
  const minibem_fault *fault = NULL;
  if ((fault = find_fault(mesh, MINIBEM_RIM)))
    return set_error(
        MINIBEM_BAD_INPUT,
        "%s needs a closed surface, and there is a hole of %lld open edges at " POSITION, user,
        (long long)fault->count, XYZ(fault->at));
  if ((fault = find_fault(mesh, MINIBEM_JUNCTION)))
    return set_error(
        MINIBEM_BAD_INPUT,
        "%s needs two triangles at each edge, and there is a non-manifold edge at " POSITION, user,
        XYZ(fault->at));
  if ((fault = find_fault(mesh, MINIBEM_CONTACT)))
    return refuse_contact(mesh, fault, "mesh the outer surface of their union instead");
  for (Index t = 0; t < mesh->triangle_count; t++) {
    if (mesh->closed[t])
      continue;
    Vec3 at = mesh_centroid(mesh, t);
    return set_error(MINIBEM_BAD_INPUT,
                     "%s needs solids, and the surface at " POSITION " encloses nothing", user,
                     at.x, at.y, at.z);
  }
  return MINIBEM_OK;
}

static Status refuse_groups(const Mesh *mesh, Index a, Index b, const double *at) {
  return set_error(
      MINIBEM_BAD_INPUT,
      "the groups '%.80s' and '%.80s' touch at " POSITION
      ", so the capacitance between them is infinite; separate them, or merge them into one group",
      mesh->conductor_names[a], mesh->conductor_names[b], XYZ(at));
}

static Status check_shared_vertices(const Mesh *mesh) {
  SCOPED_POOL(scratch);
  Index *conductors = create_index_map(&scratch, mesh->vertex_count);
  for (Index use = 0; conductors && use < 3 * mesh->triangle_count; use++) {
    Index v = mesh->triangles[use / 3][use % 3], conductor = get_conductor(mesh, true, use / 3);
    if (conductors[v] != NONE && conductors[v] != conductor)
      return refuse_groups(mesh, conductors[v], conductor, (const double *)&mesh->vertices[v]);
    conductors[v] = conductor;
  }
  return pool_status(&scratch);
}

/* A conductor may cross itself. Without refinement, groups may also border on each other: the
 * result is then that of the discrete problem, as in other codes. */
static Status check_conductors(const Mesh *mesh, bool by_group, bool refine) {
  static const char *const remedy =
      "if they are one conductor, put them into one group and use --conductors groups";
  if (by_group && mesh->conductor_error)
    return set_error(MINIBEM_BAD_INPUT, "the groups cannot be the conductors: %s",
                     mesh->conductor_error);
  for (Index f = 0; f < mesh->fault_count; f++) {
    const minibem_fault *fault = &mesh->faults[f];
    Index a = get_conductor(mesh, by_group, fault->triangles[0]);
    Index b = get_conductor(mesh, by_group, fault->triangles[1]);
    if (fault->kind == MINIBEM_PINCH && !by_group)
      return set_error(MINIBEM_BAD_INPUT, "two bodies share only the vertex at " POSITION "; %s",
                       XYZ(fault->at), remedy);
    if ((fault->kind == MINIBEM_CONTACT || fault->kind == MINIBEM_PINCH) && a != b)
      return by_group ? refuse_groups(mesh, a, b, fault->at) : refuse_contact(mesh, fault, remedy);
  }
  return by_group && refine ? check_shared_vertices(mesh) : MINIBEM_OK;
}

Status mesh_fits_problem(const Mesh *mesh, const minibem_problem *problem, bool refine) {
  if (problem->kind == MINIBEM_CAPACITANCE)
    return check_conductors(mesh, problem->conductors_by_group, refine);
  const minibem_fault *crack = find_fault(mesh, MINIBEM_CRACK);
  if (crack)
    return set_error(MINIBEM_BAD_INPUT,
                     "sound would pass through the crack or T-junction that begins at " POSITION
                     "; the triangles on its two sides must share their vertices",
                     XYZ(crack->at));
  if (problem->kind == MINIBEM_SOFT)
    return MINIBEM_OK;
  return mesh_is_solid(mesh, problem->kind == MINIBEM_HARD ? "the problem hard"
                                                           : "the problem transmission");
}
