#include "solver/gmres.h"

#include "base/types.h"

#include <math.h>
#include <string.h>

typedef double complex Complex;

/* The estimate stops a little lower, so that the recomputed residual passes too. */
static const double MARGIN = 0.7;

/* One right-hand side. */
typedef struct {
  double *basis;    /* restart + 1 vectors, each `vector_count` lengths after the last */
  Complex *columns; /* see get_column */
  size_t index, vector_count;
  Complex *rotated;      /* the rotated right-hand side */
  Complex *cosine;       /* of each Givens rotation, */
  double *sine;          /* whose sine is real */
  int size;              /* the columns so far in this cycle */
  double norm, residual; /* |b|, and the residual relative to it */
  bool active;
} Arnoldi;

struct Krylov {
  const System *system;
  Gmres *gmres;
  Arnoldi *spaces;
  double *input; /* of a product */
  Complex *dots; /* for each vector, a run of up to 2 restart + 1 */
};

Krylov *create_gmres(const System *system, Gmres *gmres, Pool *pool) {
  size_t m = gmres->restart;
  Krylov *krylov = pool_alloc(pool, 1, sizeof *krylov);
  Arnoldi *spaces = pool_alloc(pool, system->vector_count, sizeof *spaces);
  double *input = pool_alloc(pool, system->vector_count, system->length * sizeof *input);
  Complex *dots = pool_alloc(pool, system->vector_count, (2 * m + 1) * sizeof *dots);
  gmres->history = pool_alloc(pool, (size_t)gmres->max_iterations + 1, sizeof(double));
  /* Both are stored iteration by iteration, so only the pages of iterations that run are touched.
   */
  size_t count = system->vector_count;
  double *basis = pool_alloc(pool, (m + 1) * count, system->length * sizeof *basis);
  Complex *columns = pool_alloc(pool, m * (m + 1), count * sizeof *columns);
  for (size_t v = 0; v < count && !pool->failed; v++)
    spaces[v] = (Arnoldi){basis + v * system->length,
                          columns,
                          v,
                          count,
                          .rotated = pool_alloc(pool, m + 1, sizeof(Complex)),
                          .cosine = pool_alloc(pool, m, sizeof(Complex)),
                          .sine = pool_alloc(pool, m, sizeof(double))};
  if (pool->failed)
    return NULL;
  *krylov = (Krylov){system, gmres, spaces, input, dots};
  return krylov;
}

/* The j + 1 entries of column j of the rotated Hessenberg matrix. They are followed by those of
 * column j of the upper triangle of basis^H basis - I. */
static Complex *get_column(const Arnoldi *space, size_t j) {
  return space->columns + (j + 1) * (j * space->vector_count + 2 * space->index);
}

static double get_worst_residual(const Krylov *krylov) {
  double worst = 0;
  for (int v = 0; v < krylov->system->vector_count; v++)
    if (!(krylov->spaces[v].residual <= worst) && !isnan(worst))
      worst = krylov->spaces[v].residual;
  return worst;
}

/* Starts a cycle from the residuals r. */
static void restart(Krylov *krylov, const double *r, bool first) {
  const System *system = krylov->system;
  for (size_t v = 0; v < (size_t)system->vector_count; v++)
    project_on_basis(system, NULL, 0, r + v * system->length, krylov->dots + v);
  system->sum(system->context, (double *)krylov->dots, 2 * (size_t)system->vector_count);
  for (size_t v = 0; v < (size_t)system->vector_count; v++) {
    Arnoldi *space = &krylov->spaces[v];
    double norm = sqrt(creal(krylov->dots[v]));
    space->norm = first ? norm : space->norm;
    space->residual = norm == 0 ? 0 : norm / space->norm;
    space->active = space->residual > krylov->gmres->tolerance;
    space->rotated[0] = norm;
    space->size = 0;
    if (space->active)
      combine_basis(system, space->basis, 0, NULL, r + v * system->length, 1 / norm, space->basis);
  }
}

/* Brings the new column to triangular form; `below` is its entry under the diagonal. */
static void rotate(Arnoldi *space, double below) {
  int j = space->size++;
  Complex *h = get_column(space, j);
  for (int i = 0; i < j; i++) {
    Complex upper = conj(space->cosine[i]) * h[i] + space->sine[i] * h[i + 1];
    h[i + 1] = space->cosine[i] * h[i + 1] - space->sine[i] * h[i];
    h[i] = upper;
  }
  double length = hypot(cabs(h[j]), below);
  space->cosine[j] = h[j] / length;
  space->sine[j] = below / length;
  h[j] = length;
  space->rotated[j + 1] = -space->sine[j] * space->rotated[j];
  space->rotated[j] *= conj(space->cosine[j]);
  space->residual = cabs(space->rotated[j + 1]) / space->norm;
}

/* Gram-Schmidt with a single reduction, whose results are `dots`. Rounding leaves the basis not
 * quite orthonormal. The dots of its newest vector measure that, and allowing for it to first order
 * keeps it from growing. The new norm then follows from Pythagoras. */
static void extend_basis(const System *system, Arnoldi *space, Complex *dots, const double *w) {
  int count = space->size + 1;
  Complex *h = get_column(space, space->size);
  Complex *newest = h + count;
  memcpy(newest, dots + count + 1, count * sizeof *newest);
  newest[count - 1] -= 1;
  memcpy(h, dots + 1, count * sizeof *h);
  for (int j = 0; j < count; j++) {
    const Complex *overlap = get_column(space, j) + j + 1;
    for (int i = 0; i <= j; i++, overlap++) {
      h[i] -= *overlap * dots[1 + j];
      h[j] -= i < j ? conj(*overlap) * dots[1 + i] : 0;
    }
  }
  double norm2 = creal(dots[0]);
  for (int i = 0; i < count; i++) {
    norm2 -= creal(conj(h[i]) * dots[1 + i]);
    dots[1 + i] = -h[i];
  }
  /* Where w all but lies in the basis, that norm is rounding: the cycle ends, and a restart tells.
   */
  double least2 = 1e-12 * creal(dots[0]);
  space->active = norm2 > least2;
  double norm = sqrt(fmax(norm2, least2));
  combine_basis(system, space->basis, count, dots + 1, w, 1 / norm,
                space->basis + count * space->vector_count * system->length);
  rotate(space, norm);
}

/* Makes the products w the basis vectors j + 1. */
static void orthogonalise(Krylov *krylov, int j, const double *w) {
  const System *system = krylov->system;
  size_t run = 2 * j + 3;
  memset(krylov->dots, 0, system->vector_count * run * sizeof(Complex));
  for (size_t v = 0; v < (size_t)system->vector_count; v++)
    if (krylov->spaces[v].active)
      project_on_basis(system, krylov->spaces[v].basis, j + 1, w + v * system->length,
                       krylov->dots + v * run);
  system->sum(system->context, (double *)krylov->dots, 2 * run * system->vector_count);
  for (size_t v = 0; v < (size_t)system->vector_count; v++)
    if (krylov->spaces[v].active)
      extend_basis(system, &krylov->spaces[v], krylov->dots + v * run, w + v * system->length);
}

/* Sets vector v of `input` to a combination of its basis vectors. */
static void set_input(Krylov *krylov, size_t v, int first, int count, const Complex *weights) {
  const System *system = krylov->system;
  combine_basis(system, krylov->spaces[v].basis + first * system->length * system->vector_count,
                count, weights, NULL, 1, krylov->input + v * system->length);
}

/* `w` is scratch space. */
static void run_cycle(Krylov *krylov, double *w) {
  const System *system = krylov->system;
  Gmres *gmres = krylov->gmres;
  bool active = true;
  for (int j = 0; active && j < gmres->restart && gmres->iterations < gmres->max_iterations; j++) {
    for (int v = 0; v < system->vector_count; v++)
      set_input(krylov, v, j, krylov->spaces[v].active, &(Complex){1});
    system->precondition(system->context, krylov->input);
    system->apply(system->context, krylov->input, w);
    orthogonalise(krylov, j, w);
    active = false;
    for (Arnoldi *space = krylov->spaces; space < krylov->spaces + system->vector_count; space++) {
      space->active = space->active && space->residual > MARGIN * gmres->tolerance;
      active |= space->active;
    }
    gmres->history[++gmres->iterations] = get_worst_residual(krylov);
    system->progress(system->context, gmres->history[gmres->iterations]);
  }
}

/* Sets vector v of `input` to the step that its cycle has found, before preconditioning. */
static void find_step(Krylov *krylov, size_t v) {
  const Arnoldi *space = &krylov->spaces[v];
  Complex *y = space->rotated;
  for (int j = space->size - 1; j >= 0; j--) {
    const Complex *h = get_column(space, j);
    y[j] /= creal(h[j]);
    for (int i = 0; i < j; i++)
      y[i] -= y[j] * h[i];
  }
  set_input(krylov, v, 0, space->size, y);
}

void solve_gmres(Krylov *krylov, const double *b, double *x, double *r) {
  const System *system = krylov->system;
  Gmres *gmres = krylov->gmres;
  size_t length = system->length;
  memset(x, 0, system->vector_count * length * sizeof *x);
  restart(krylov, b, true);
  gmres->iterations = 0;
  gmres->history[0] = get_worst_residual(krylov);
  /* A cycle that gains nothing has met the rounding of the product, and so would the next. */
  double before = 0;
  do {
    before = get_worst_residual(krylov);
    run_cycle(krylov, r);
    for (size_t v = 0; v < (size_t)system->vector_count; v++)
      find_step(krylov, v);
    system->precondition(system->context, krylov->input);
    for (size_t at = 0; at < system->vector_count * length; at += length)
      combine_basis(system, krylov->input + at, 1, &(Complex){1}, x + at, 1, x + at);
    system->apply(system->context, x, r);
    for (size_t at = 0; at < system->vector_count * length; at += length)
      combine_basis(system, b + at, 1, &(Complex){-1}, r + at, -1, r + at);
    restart(krylov, r, false);
    gmres->residual = get_worst_residual(krylov);
  } while (gmres->iterations < gmres->max_iterations &&
           (gmres->tolerance == 0 ||
            (gmres->residual > gmres->tolerance && gmres->residual < 0.99 * before)));
}
