/* Seeded random numbers, a matrix on a built-in mesh, and the setup of a group of MPI tests. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "mesh_io/load.h"
#include "physics/formulation.h"
#include "storage/selection.h"

#include "unit.h"

#include <omp.h>
#include <stdlib.h>

/* From 0 to `count` - 1. */
static inline int get_random_index(uint64_t *seed, int count) {
  return (int)(hash_integer((*seed)++) % count);
}

/* It holds pointers to itself, so it cannot be copied. */
typedef struct {
  Pool pool;
  ParallelContext context;
  Mesh mesh;
  Discretization bem;
} Fixture;

static inline void create_fixture(Fixture *fixture, const char *mesh_name, minibem_matrix matrix,
                                  int thread_count) {
  *fixture =
      (Fixture){.bem = {&fixture->context, &fixture->mesh, .settings = minibem_settings_default()}};
  fixture->bem.settings.matrix = matrix;
  omp_set_num_threads(thread_count);
  assert_ok(create_context(&fixture->context, MPI_COMM_WORLD));
  assert_ok(mesh_load(mesh_name, 1, MESH_LIMIT, &fixture->mesh));
}

static inline void free_fixture(Fixture *fixture) {
  clear_discretization(&fixture->bem);
  mesh_free(&fixture->mesh);
  free_context(&fixture->context);
  pool_free(&fixture->pool);
}

/* Zeroed, and freed with the pool. */
static inline void *allocate_array(Pool *pool, size_t count, size_t size) {
  void *array = pool_alloc(pool, count, size);
  if (!array)
    abort();
  return array;
}

static inline double *create_random_array(Pool *pool, size_t count, uint64_t seed) {
  double *values = allocate_array(pool, count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = noise((seed << 32) + i);
  return values;
}

static inline double compute_relative_error(const double *actual, const double *expected,
                                            size_t count) {
  double error2 = 0, norm2 = 0;
  for (size_t i = 0; i < count; i++) {
    error2 += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    norm2 += expected[i] * expected[i];
  }
  return sqrt(error2 / norm2);
}

/* Defines two domains, with P0 and P1 functions. */
static inline void define_transmission(Fixture *fixture, double wavenumber) {
  minibem_problem problem = {MINIBEM_TRANSMISSION, .sound_speed = 343, .density = 1.2,
                             .inner_sound_speed = 400, .inner_density = 3};
  assert_ok(formulate(&(Formulation){0}, &fixture->bem, &problem, wavenumber, &fixture->pool));
}

static inline BlockList create_block_list(Fixture *fixture) {
  BlockList list = fixture->bem.matrix;
  assert_ok(build_blocks(&list, &fixture->bem.settings, 1, INFINITY, &fixture->pool));
  return list;
}

/* On several ranks a failed assertion aborts, because the other ranks would wait for this one. */
static inline int start_mpi(void **state) {
  (void)state;
  int rank_count = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  return rank_count > 1 ? setenv("CMOCKA_TEST_ABORT", "1", true) : 0;
}

static inline int stop_mpi(void **state) {
  (void)state;
  return MPI_Finalize();
}

#endif
