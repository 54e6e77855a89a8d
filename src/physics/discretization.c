#include "physics/discretization.h"

#include "base/clock.h"
#include "storage/selection.h"

#include <string.h>

/* Beyond these sizes, in metres, the scales of stored entries would leave their range. */
static const double MIN_SIZE = 1e-12;
static const double MAX_SIZE = 1e12;

static Status check_mesh(const Mesh *mesh, double wavenumber) {
  double size = box_diameter(mesh->box);
  if (size < MIN_SIZE || size > MAX_SIZE)
    return set_error(MINIBEM_BAD_INPUT,
                     "the mesh is %.3g m across, and must be from %g to %g m; check its unit", size,
                     MIN_SIZE, MAX_SIZE);
  double wavelength = 2 * M_PI / wavenumber;
  if (wavenumber > 0 && mesh_longest_edge(mesh) > wavelength)
    return set_error(
        MINIBEM_BAD_INPUT,
        "the mesh is too coarse: its longest edge is %.3g m and the wavelength %.3g m; "
        "check the unit and the frequency, or refine the mesh",
        mesh_longest_edge(mesh), wavelength);
  return MINIBEM_OK;
}

static bool is_symmetric(const Domain *domain) {
  return !domain->test[VALUE].functions && !domain->test[NORMAL_DERIVATIVE].functions;
}

static void set_matrix(Discretization *bem, const Domain *domains, int count, bool square) {
  bem->matrix =
      (BlockList){{&bem->tree[square ? TRIAL : TEST], &bem->tree[TRIAL]}, .domain_count = count};
  for (int d = 0; d < count; d++) {
    Space *space = bem->spaces[d];
    for (int role = TEST; role <= TRIAL; role++) {
      space[role] = bem->matrix.tree[role]->space;
      memcpy(space[role].term, role == TEST ? domains[d].test : domains[d].trial,
             sizeof space->term);
    }
    space[TRIAL].group_factor = domains[d].group_factor;
    bem->matrix.integral[d] =
        (Integral){{&space[is_symmetric(&domains[d]) ? TRIAL : TEST], &space[TRIAL]},
                   domains[d].wavenumber,
                   .approach = domains[d].approach,
                   domains[d].within_solids};
  }
  bem->matrix.component_count = count_components(bem->matrix.integral);
}

Status define_matrix(Discretization *bem, const Domain *domains, int count) {
  const ParallelContext *context = bem->context;
  double start = wall_time();
  Status status = check_mesh(bem->mesh, fmax(domains[0].wavenumber, domains[count - 1].wavenumber));
  if (status)
    return status;
  Space base[2] = {
      {{domains->test[VALUE], domains->test[NORMAL_DERIVATIVE]}, bem->mesh, .solid = bem->solid},
      {{domains->trial[VALUE], domains->trial[NORMAL_DERIVATIVE]}, bem->mesh, .solid = bem->solid}};
  bool square = is_symmetric(domains) ||
                space_has(&base[TEST], BASIS_P1) == space_has(&base[TRIAL], BASIS_P1);
  int first_role = bem->tree[TRIAL].clusters[0] ? TRIAL + 1 : square ? TRIAL : TEST;
  for (int role = first_role; !status && role <= TRIAL; role++) {
    status = space_create(&base[role], &bem->pool);
    bem->tree[role].space = base[role];
  }
  set_matrix(bem, domains, count, square);
  double available_bytes = get_available_bytes(context);
  if (!status && !bem->is_estimate)
    status = check_memory_limit(bem->matrix, &bem->settings, context->rank_count, available_bytes);
  for (int role = first_role; !status && role <= TRIAL; role++)
    status = cluster_tree_build(&bem->tree[role], base[role], &bem->pool);
  bem->tree_seconds = wall_time() - start;
  status = synchronize_status(context->comm, status);
  if (status)
    clear_discretization(bem);
  return status;
}

void clear_discretization(Discretization *bem) {
  pool_free(&bem->pool);
  *bem = (Discretization){.context = bem->context, bem->mesh, bem->settings, bem->is_estimate};
}
