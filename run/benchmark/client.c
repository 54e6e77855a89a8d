/* usage: client MESH
 * Prints, as JSON, the seconds that a caller of the C interface waits for the assembly of V, for
 * one product, and for a whole capacitance. */
#include "minibem.h"

#include <stdio.h>
#include <stdlib.h>

enum { PRODUCT_COUNT = 20 };

static minibem_status time_operator(const minibem_mesh *mesh, const minibem_settings *settings) {
  size_t triangle_count = minibem_mesh_describe(mesh).triangles;
  double *x = calloc(2 * triangle_count, sizeof *x);
  minibem_operator *op = NULL;
  double start = MPI_Wtime();
  minibem_status status =
      x ? minibem_operator_assemble(MPI_COMM_SELF, mesh, MINIBEM_V, 0, settings, &op)
        : MINIBEM_NO_RESOURCES;
  double assembled = MPI_Wtime();
  for (int p = 0; !status && p < PRODUCT_COUNT; p++)
    minibem_operator_apply(op, x, x + triangle_count);
  printf("{\"assembly\": %g, \"product\": %g, ", assembled - start,
         (MPI_Wtime() - assembled) / PRODUCT_COUNT);
  minibem_operator_free(op);
  free(x);
  return status;
}

static minibem_status time_solve(const minibem_mesh *mesh, const minibem_settings *settings) {
  minibem_solver *solver = NULL;
  minibem_run run = {0};
  double start = MPI_Wtime();
  minibem_status status =
      minibem_solver_create(MPI_COMM_SELF, mesh, &(minibem_problem){0}, settings, &solver);
  if (!status)
    status = minibem_solve(solver, 0, &run);
  printf("\"total\": %g}\n", MPI_Wtime() - start);
  minibem_run_free(&run);
  minibem_solver_free(solver);
  return status;
}

int main(int argc, char **argv) {
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
  minibem_settings settings = minibem_settings_default();
  minibem_mesh *mesh = NULL;
  minibem_status status = minibem_mesh_load(MPI_COMM_SELF, argc > 1 ? argv[1] : "", 1, &mesh);
  if (status || (status = time_operator(mesh, &settings)) || (status = time_solve(mesh, &settings)))
    fprintf(stderr, "%s\n", minibem_message());
  minibem_mesh_free(mesh);
  MPI_Finalize();
  return (int)status;
}
