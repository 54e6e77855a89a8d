#include "api/arguments.h"
#include "api/run.h"
#include "base/clock.h"
#include "driver/solve.h"
#include "mesh/validation.h"
#include "refinement/refine.h"
#include "storage/selection.h"

#include <stdlib.h>

struct minibem_solver {
  ParallelContext all;     /* the caller's ranks */
  ParallelContext working; /* those that compute: for the reference, each rank alone */
  Discretization bem;
  Refinement refinement;
  minibem_problem problem;
};

minibem_status minibem_solver_create(MPI_Comm comm, const minibem_mesh *mesh,
                                     const minibem_problem *problem,
                                     const minibem_settings *settings, minibem_solver **solver) {
  *solver = NULL;
  ParallelContext all;
  Status status = check_settings(settings);
  if (status || (status = check_problem(problem, mesh)) || (status = create_context(&all, comm)))
    return status;
  minibem_solver *handle = create_handle(&all, sizeof *handle);
  if (!handle)
    return MINIBEM_NO_RESOURCES;
  bool is_serial = get_storage(settings)->is_serial;
  status = mesh_fits_problem(mesh, problem, settings->refine);
  if (!status && settings->device && is_serial)
    status = set_error(MINIBEM_BAD_INPUT, "the mode reference runs on the host, and on no device");
  if (!status && settings->device) /* before any time is spent on refinement */
    status = get_storage(settings)->device->get_name(settings->device, all.node_rank,
                                                     (char[MINIBEM_NAME_SIZE]){""});
  if ((status = synchronize_status(all.comm, status)) ||
      (status = create_context(&handle->working, is_serial ? MPI_COMM_SELF : all.comm))) {
    free_context(&all);
    free(handle);
    return status;
  }
  if (is_serial)
    handle->working.thread_count = 1;
  handle->bem = (Discretization){&handle->working, mesh, .settings = *settings};
  handle->refinement.given = mesh;
  handle->problem = *problem;
  *solver = handle;
  leave_context(&all);
  return MINIBEM_OK;
}

void minibem_solver_free(minibem_solver *solver) {
  if (!solver)
    return;
  clear_discretization(&solver->bem);
  mesh_free(&solver->refinement.mesh);
  enter_context(&solver->all);
  free_context(&solver->working);
  free_context(&solver->all);
  free(solver);
}

static Status begin_run(const minibem_solver *solver, double wavenumber, minibem_run *run) {
  Status status = synchronize_status(solver->all.comm, initialize_runs(run, 1));
  return status || solver->problem.kind == MINIBEM_CAPACITANCE ? status
                                                               : check_wavenumber(wavenumber);
}

minibem_status minibem_solve(minibem_solver *solver, double wavenumber, minibem_run *run) {
  double start = wall_time();
  MPI_Pcontrol(0); /* profiling starts enabled */
  Status status = begin_run(solver, wavenumber, run);
  if (status)
    return status;
  enter_context(&solver->working);
  if (solver->all.rank == solver->working.rank)
    status = refine_and_solve(&solver->refinement, &solver->bem, &solver->problem, wavenumber, run);
  leave_context(&solver->working);
  status = synchronize_status(solver->all.comm, status);
  run->seconds.total = allreduce_max(&solver->all, wall_time() - start);
  run->valid = status == MINIBEM_OK;
  return status;
}

minibem_status minibem_solver_estimate(minibem_solver *solver, double wavenumber,
                                       minibem_run *run) {
  const minibem_problem *problem = &solver->problem;
  Status status = begin_run(solver, wavenumber, run);
  if (status)
    return status;
  enter_context(&solver->all);
  const Mesh *mesh = solver->refinement.given;
  Refinement refinement = {.given = mesh};
  Discretization bem = {&solver->all, mesh, solver->bem.settings, .is_estimate = true};
  bem.settings.refine &= problem->kind != MINIBEM_CAPACITANCE;
  SCOPED_POOL(pool);
  status = refine_and_define(&refinement, &bem, problem, wavenumber, &pool);
  if (!status)
    status = estimate_solve(&bem, problem, wavenumber, run);
  run->valid = status == MINIBEM_OK;
  clear_discretization(&bem);
  mesh_free(&refinement.mesh);
  leave_context(&solver->all);
  return status;
}
