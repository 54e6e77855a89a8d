#include "api/arguments.h"
#include "api/run.h"
#include "base/memory.h"
#include "driver/estimate.h"
#include "physics/formulation.h"
#include "refinement/refine.h"

/* The blocks and plans of an uncompressed matrix take about this fraction of its size. */
static const double PLAN_FRACTION = 5e-4;

static Status check_other_mesh(const Mesh *other, const Mesh *mesh,
                               const minibem_settings *settings, const minibem_timing *timing) {
  if (timing->problem && timing->problem->kind == MINIBEM_HARD &&
      other->group_count != mesh->group_count)
    return set_error(MINIBEM_BAD_INPUT, "the other mesh has %d groups, but the timed one has %d",
                     other->group_count, mesh->group_count);
  double ratio = other->triangle_count / (double)timing->triangles;
  double bytes = PLAN_FRACTION * (double)timing->matrix_bytes * ratio * ratio;
  if ((settings->matrix == MINIBEM_DENSE || settings->matrix == MINIBEM_BLAS) &&
      bytes > memory_available(1))
    return set_error(
        MINIBEM_NO_RESOURCES,
        "listing the uncompressed blocks of %d triangles needs about %.3g GiB of memory; "
        "predict from a run with a compressed matrix",
        other->triangle_count, bytes / (1 << 30));
  return MINIBEM_OK;
}

minibem_status minibem_predict(const minibem_mesh *mesh, const minibem_settings *settings,
                               const minibem_timing *timing, const minibem_questions *questions,
                               minibem_run *runs) {
  const minibem_problem *problem = timing->problem;
  Status status = initialize_runs(runs, questions->rank_count * questions->strategy_count);
  if (status || (status = check_prediction(settings, timing, questions)) ||
      (problem && (status = check_problem(problem, mesh))) ||
      (problem && problem->kind != MINIBEM_CAPACITANCE &&
       (status = check_wavenumber(timing->wavenumber))))
    return status;
  if (questions->mesh && (status = check_other_mesh(questions->mesh, mesh, settings, timing)))
    return status;
  ParallelContext context;
  if ((status = create_context(&context, MPI_COMM_SELF)))
    return status;
  /* The timed mesh, and any other. */
  Refinement refinements[2] = {{.given = mesh}, {.given = questions->mesh}};
  Discretization bems[2];
  int mesh_count = questions->mesh ? 2 : 1;
  SCOPED_POOL(pool);
  for (int m = 0; m < mesh_count; m++) {
    bems[m] = (Discretization){&context, refinements[m].given, *settings, .is_estimate = true};
    if (!status && problem)
      status = refine_and_define(&refinements[m], &bems[m], problem, timing->wavenumber, &pool);
    else if (!status)
      status = define_operator(&bems[m], timing->kind, timing->wavenumber);
  }
  if (!status && bems->mesh->triangle_count != timing->triangles)
    status = set_error(MINIBEM_BAD_INPUT, "the mesh gives %d triangles, but the timed one had %lld",
                       bems->mesh->triangle_count, (long long)timing->triangles);
  if (!status)
    status = predict_runs(bems, &bems[mesh_count - 1], timing, questions, runs);
  for (int m = 0; m < mesh_count; m++) {
    clear_discretization(&bems[m]);
    mesh_free(&refinements[m].mesh);
  }
  free_context(&context);
  return status;
}
