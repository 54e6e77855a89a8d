/* The capacitance of a cube, and a product with its single layer matrix.
 *   mpicc example.c $(pkg-config --cflags --libs minibem) && mpirun -n 2 ./a.out */
#include <minibem.h>
#include <stdio.h>

static const double xyz[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                 {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
static const int32_t corners[12][3] = {{0, 2, 1}, {0, 3, 2}, {4, 5, 6}, {4, 6, 7},
                                       {0, 1, 5}, {0, 5, 4}, {1, 2, 6}, {1, 6, 5},
                                       {2, 3, 7}, {2, 7, 6}, {3, 0, 4}, {3, 4, 7}};

static void check(minibem_status status) {
  if (status != MINIBEM_OK) {
    fprintf(stderr, "%s\n", minibem_message());
    MPI_Abort(MPI_COMM_WORLD, (int)status);
  }
}

int main(int argc, char **argv) {
  int granted = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm comm = MPI_COMM_WORLD; /* or any other */
  MPI_Comm_rank(comm, &rank);
  minibem_mesh *mesh = NULL;
  check(minibem_mesh_create(comm, 8, *xyz, 12, *corners, NULL, &mesh));
  minibem_settings settings = minibem_settings_default();
  settings.refine = true;

  minibem_problem problem = {.kind = MINIBEM_CAPACITANCE};
  minibem_solver *solver = NULL;
  minibem_run run;
  check(minibem_solver_create(comm, mesh, &problem, &settings, &solver));
  check(minibem_solve(solver, 0, &run));
  if (rank == 0)
    printf("%.6g F in %d iterations, at a parallel efficiency of %.2f\n", run.farads[0],
           run.iterations, run.efficiency.parallel);
  minibem_run_free(&run);
  minibem_solver_free(solver);

  minibem_operator *single_layer = NULL;
  double x[12] = {1};
  double y[12];
  check(minibem_operator_assemble(comm, mesh, MINIBEM_V, 0, &settings, &single_layer));
  minibem_operator_apply(single_layer, x, y);
  if (rank == 0)
    printf("%.6g m^3 is the first entry of V x\n", y[0]);
  minibem_operator_free(single_layer);

  minibem_mesh_free(mesh);
  MPI_Finalize();
  return 0;
}
