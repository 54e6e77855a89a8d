/* A dense product y = A x in both modes, with MPI, OpenMP and BLAS alone.
 *
 * Each rank holds some columns of A, so its product is a partial sum of y, and an allreduce adds
 * those up. The serialized mode does so at the end. The task mode sums each chunk of rows while
 * later rows are multiplied.
 *
 *   mpicc -O2 -fopenmp overlap_example.c $(pkg-config --cflags --libs openblas)
 *   OMP_NUM_THREADS=4 OPENBLAS_NUM_THREADS=1 mpirun -n 2 --bind-to none ./a.out
 *
 * The BLAS must be safe to call from several threads, and start none of its own. */
#include <cblas.h>
#include <mpi.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_ROWS = 32, BLOCKS_PER_CHUNK = 16, CHUNK_COUNT = 8, REPETITION_COUNT = 10 };
enum { BLOCK_COUNT = CHUNK_COUNT * BLOCKS_PER_CHUNK, CHUNK_ROWS = BLOCKS_PER_CHUNK * BLOCK_ROWS };
enum { N = CHUNK_COUNT * CHUNK_ROWS };

typedef struct {
  int column_count; /* of this rank */
  double *a;        /* [N][column_count] */
  double x[N];      /* this rank's part */
  double partial_y[N], y[N];
} Product;

static void multiply_block(Product *product, int block) {
  size_t row = (size_t)block * BLOCK_ROWS;
  int columns = product->column_count;
  cblas_dgemv(CblasRowMajor, CblasNoTrans, BLOCK_ROWS, columns, 1, product->a + row * columns,
              columns, product->x, 1, 0, product->partial_y + row, 1);
}

/* ---- Serialized: compute, and then communicate ---- */

static void multiply_serialized(Product *product) {
#pragma omp parallel for schedule(dynamic)
  for (int block = 0; block < BLOCK_COUNT; block++)
    multiply_block(product, block);
  MPI_Allreduce(product->partial_y, product->y, N, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* ---- Tasks: the main thread communicates while the others compute ---- */

/* Posts the chunks in order, as every rank must. MPI moves data only while it is called, so the
 * thread tests the earlier chunks while it waits for the next. */
static void run_communication_thread(Product *product, atomic_int *finished_blocks) {
  MPI_Request requests[CHUNK_COUNT];
  MPI_Status statuses[CHUNK_COUNT];
  for (int chunk = 0; chunk < CHUNK_COUNT; chunk++) {
    for (int is_complete = 0; finished_blocks[chunk] < BLOCKS_PER_CHUNK;)
      MPI_Testall(chunk, requests, &is_complete, statuses);
    size_t row = (size_t)chunk * CHUNK_ROWS;
    MPI_Iallreduce(product->partial_y + row, product->y + row, CHUNK_ROWS, MPI_DOUBLE, MPI_SUM,
                   MPI_COMM_WORLD, &requests[chunk]);
  }
  MPI_Waitall(CHUNK_COUNT, requests, statuses);
}

static void multiply_with_tasks(Product *product) {
  atomic_int next_block = 0, finished_blocks[CHUNK_COUNT] = {0};
#pragma omp parallel
  {
    /* The last thread creates the tasks, because OpenMP may make their creator run some. */
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
      for (int i = 0; i < BLOCK_COUNT; i++) {
#pragma omp task
        {
          /* Tasks start in any order, so each takes its block when it starts. The first chunk is
           * then final after an eighth of the work. */
          int block = next_block++;
          multiply_block(product, block);
          finished_blocks[block / BLOCKS_PER_CHUNK]++;
        }
      }
#pragma omp taskwait /* with a team of one thread, the tasks run here */
    }
    if (omp_get_thread_num() == 0)
      run_communication_thread(product, finished_blocks);
  }
}

/* ---- A matrix whose product is known: a[i][j] = i + j and x[j] = j ---- */

static Product *create_product(int rank, int rank_count) {
  int first_column = N * rank / rank_count;
  int column_count = N * (rank + 1) / rank_count - first_column;
  Product *product = calloc(1, sizeof *product);
  double *a = malloc(sizeof *a * N * column_count);
  if (!product || !a) {
    fprintf(stderr, "out of memory for %d columns\n", column_count);
    MPI_Abort(MPI_COMM_WORLD, 3);
    abort();
  }
  product->column_count = column_count;
  product->a = a;
  for (int j = 0; j < column_count; j++)
    product->x[j] = first_column + j;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < column_count; j++)
      a[(size_t)i * column_count + j] = i + first_column + j;
  return product;
}

/* Times one mode, and returns its wrong rows. The sums are integers, so they are exact. */
static int run_mode(Product *product, void (*multiply)(Product *), const char *name, int rank) {
  const double sum = N * (N - 1.) / 2, sum_of_squares = sum * (2 * N - 1) / 3;
  double seconds = 0;
  int wrong_count = 0;
  for (int repetition = 0; repetition < REPETITION_COUNT; repetition++) {
    for (int i = 0; i < N; i++)
      product->y[i] = product->partial_y[i] = -1;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    multiply(product);
    seconds += MPI_Wtime() - start;
    for (int i = 0; i < N; i++)
      wrong_count += product->y[i] != i * sum + sum_of_squares;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong_count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%-10s %8.3f ms  %s\n", name, 1e3 * seconds / REPETITION_COUNT,
           wrong_count ? "INVALID" : "VALID");
  return wrong_count;
}

int main(int argc, char **argv) {
  int thread_level = 0, rank = 0, rank_count = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  if (thread_level < MPI_THREAD_FUNNELED)
    omp_set_num_threads(1);
  Product *product = create_product(rank, rank_count);
  int wrong_count = run_mode(product, multiply_serialized, "serialized", rank);
  wrong_count += run_mode(product, multiply_with_tasks, "tasks", rank);
  free(product->a);
  free(product);
  MPI_Finalize();
  return wrong_count > 0;
}
