#include "driver/estimate.h"

#include "storage/selection.h"

/* A rank holds this much for each triangle while it assembles. */
enum { GEOMETRY_BYTES = 160 };

/* The trace, the Krylov basis and each thread's blocks end in a partly used huge page. */
enum { HUGE_PAGE_BYTES = 2 << 20 };

Status estimate_matrix_size(const Discretization *bem, BlockList *list, minibem_run *run,
                            Pool *pool) {
  *list = bem->matrix;
  Status status = build_blocks(list, &bem->settings, 1, INFINITY, pool);
  run->triangles = bem->mesh->triangle_count;
  run->unknowns = block_list_size(list, TRIAL);
  run->matrix = list->storage->kind;
  run->matrix_bytes = (int64_t)list->bytes;
  run->flops_per_product = NAN;
  return status;
}

double estimate_other_bytes(const Discretization *bem, double vector_count) {
  return vector_count * (double)get_vector_length(bem, TEST) * sizeof(double) +
         GEOMETRY_BYTES * (double)bem->mesh->triangle_count +
         HUGE_PAGE_BYTES * (2. + bem->context->thread_count);
}

double estimate_solve_bytes(const Discretization *bem, int vector_count, minibem_exchange exchange,
                            int iteration_count) {
  const ParallelContext *context = bem->context;
  bool is_divided = exchange != MINIBEM_ALLREDUCE;
  /* b, q, the residual and the product's x; each thread's sums, and an allreduce's two buffers */
  double whole = 4 + bem->matrix.domain_count *
                         (context->thread_count + (is_divided || context->rank_count == 1 ? 0 : 2));
  /* GMRES's b, q, r, input and basis; with two domains, their results and the preconditioner's */
  double own = 5 + iteration_count + (bem->matrix.domain_count > 1 ? 4 : 0);
  double hessenberg_bytes = (double)iteration_count * iteration_count * sizeof(double complex);
  return vector_count * hessenberg_bytes +
         estimate_other_bytes(bem, vector_count *
                                       (whole + own / (is_divided ? context->rank_count : 1)));
}
