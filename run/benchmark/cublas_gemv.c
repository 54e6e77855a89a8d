/* usage: cublas_gemv N
 * Prints the median seconds of cuBLAS's zgemv, in the faster of its two orientations, and of zsymv,
 * on a full N x N matrix. As in minibem's product, each time includes the upload of x and the
 * download of y. */
#include "base/clock.h"
#include "base/quantile.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCT_COUNT = 21 };

typedef enum { GEMV, GEMV_TRANSPOSED, SYMV } Routine;

typedef struct {
  cublasHandle_t handle;
  int size;
  cuDoubleComplex *matrix, *x, *y;  /* on the device */
  cuDoubleComplex *host_x, *host_y; /* page-locked */
} Problem;

#define CHECK(call) check_status((int)(call), #call)

static void check_status(int status, const char *call) {
  if (status) {
    fprintf(stderr, "cublas_gemv: %s failed with status %d\n", call, status);
    exit(3);
  }
}

static double measure_median_seconds(const Problem *problem, Routine routine) {
  const cuDoubleComplex one = {1, 0};
  const cuDoubleComplex zero = {0, 0};
  int n = problem->size;
  double seconds[PRODUCT_COUNT];
  for (int product = 0; product < PRODUCT_COUNT; product++) {
    double start = wall_time();
    CHECK(cublasSetVector(n, sizeof one, problem->host_x, 1, problem->x, 1));
    if (routine == SYMV)
      CHECK(cublasZsymv(problem->handle, CUBLAS_FILL_MODE_LOWER, n, &one, problem->matrix, n,
                        problem->x, 1, &zero, problem->y, 1));
    else
      CHECK(cublasZgemv(problem->handle, routine == GEMV ? CUBLAS_OP_N : CUBLAS_OP_T, n, n, &one,
                        problem->matrix, n, problem->x, 1, &zero, problem->y, 1));
    CHECK(cublasGetVector(n, sizeof one, problem->y, 1, problem->host_y, 1));
    seconds[product] = wall_time() - start;
  }
  return compute_quantile(seconds, PRODUCT_COUNT, 0.5);
}

int main(int argument_count, char **arguments) {
  long size = argument_count == 2 ? strtol(arguments[1], NULL, 10) : 0;
  if (size < 1 || size > 1 << 20) {
    fputs("usage: cublas_gemv N, with N from 1 to 1048576\n", stderr);
    return 2;
  }
  Problem problem = {.size = (int)size};
  size_t vector_bytes = size * sizeof(cuDoubleComplex);
  CHECK(cublasCreate(&problem.handle));
  CHECK(cublasSetAtomicsMode(problem.handle, CUBLAS_ATOMICS_ALLOWED)); /* the faster zsymv */
  CHECK(cudaMalloc((void **)&problem.matrix, size * vector_bytes));
  CHECK(cudaMalloc((void **)&problem.x, vector_bytes));
  CHECK(cudaMalloc((void **)&problem.y, vector_bytes));
  CHECK(cudaMallocHost((void **)&problem.host_x, 2 * vector_bytes));
  CHECK(cudaMallocHost((void **)&problem.host_y, vector_bytes));
  for (long i = 0; i < 2 * size; i++)
    problem.host_x[i] = (cuDoubleComplex){noise(2 * i), noise(2 * i + 1)};
  for (long column = 0; column < size; column++) /* a random Hankel matrix, which is symmetric */
    CHECK(cudaMemcpyAsync(problem.matrix + column * size, problem.host_x + column, vector_bytes,
                          cudaMemcpyHostToDevice, NULL));
  double plain_seconds = measure_median_seconds(&problem, GEMV);
  double transposed_seconds = measure_median_seconds(&problem, GEMV_TRANSPOSED);
  printf("%g %g\n", MIN(plain_seconds, transposed_seconds), measure_median_seconds(&problem, SYMV));
  return 0;
}
