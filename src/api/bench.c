#include "api/arguments.h"
#include "api/run.h"
#include "base/clock.h"
#include "driver/benchmark.h"

minibem_status minibem_bench(MPI_Comm comm, const minibem_mesh *mesh,
                             const minibem_benchmark *benchmark, const minibem_settings *settings,
                             minibem_run *runs) {
  double start = wall_time();
  MPI_Pcontrol(0); /* profiling starts enabled */
  Status initialized = initialize_runs(runs, benchmark->strategy_count);
  ParallelContext context;
  Status status = check_settings(settings);
  for (int s = 0; !status && s < benchmark->strategy_count; s++)
    status = check_device(settings, benchmark->strategies[s]);
  if (status || (status = check_benchmark(benchmark)) || (status = create_context(&context, comm)))
    return status;
  Discretization bem = {&context, mesh, .settings = *settings};
  /* If any strategy is the reference, its matrix is the one that must fit. */
  for (int s = 0; s < benchmark->strategy_count; s++)
    if (s == 0 || benchmark->strategies[s].mode == MINIBEM_REFERENCE)
      bem.settings.strategy = benchmark->strategies[s];
  status = synchronize_status(context.comm, initialized);
  if (!status)
    status = run_benchmark(&bem, benchmark, runs);
  clear_discretization(&bem);
  double total = allreduce_max(&context, wall_time() - start);
  for (int r = 0; r < benchmark->strategy_count; r++)
    runs[r].seconds.total = total;
  free_context(&context);
  return status;
}
