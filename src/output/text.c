#include "output/text.h"

#include "output/answer.h"
#include "output/escape.h"
#include "output/names.h"
#include "output/survey.h"
#include "output/table.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The partition balances the ranks' work more closely than this. */
static const double SLOW_RANK_FACTOR = 1.15;

static void print_count(const char *before, int64_t count, const char *one, const char *many) {
  printf("%s%" PRId64 " %s", before, count, count == 1 ? one : many);
}

static void print_line(const char *label, const char *text) {
  printf("%-10s", label);
  print_escaped(stdout, text);
  putchar('\n');
}

void text_opening(const Results *results) {
  const minibem_layout *layout = &results->layout;
  printf("minibem %s %s\n", MINIBEM_VERSION, results->command);
  print_count("Layout    ", layout->ranks, "rank", "ranks");
  print_count(" x ", layout->threads, "thread", "threads");
  print_count(" on ", layout->nodes, "node", "nodes");
  printf("; rank 0 runs on processors %s\n", layout->binding);
  survey_print(results->mesh_name, &results->mesh);
}

void text_warnings(const minibem_layout *layout) {
  if (layout->unthreaded)
    fputs("Warning: MPI does not grant MPI_THREAD_FUNNELED, so each rank runs on one thread.\n",
          stderr);
  if (layout->crowded)
    fprintf(stderr,
            "Warning: a rank's %d threads are crowded onto %d core%s although the node has more. "
            "Use mpirun --map-by slot:PE=%d (or --bind-to none), or srun --cpus-per-task=%d.\n",
            layout->threads, layout->cores, layout->cores == 1 ? "" : "s", layout->threads,
            layout->threads);
}

static void print_group(const Results *results, int64_t group) {
  const minibem_problem *problem = results->problem;
  double complex velocity = group_value(problem->velocity, group);
  double complex admittance = group_value(problem->admittance, group);
  printf("Group     ");
  print_escaped(stdout, results->mesh.group_names[group]);
  printf(": area %.6g m^2", results->group_areas[group]);
  if (velocity != 0)
    printf(", velocity %g%+gi m/s", creal(velocity), cimag(velocity));
  if (admittance != 0)
    printf(", impedance %g%+gi Pa s/m%s", creal(1 / admittance) + 0, cimag(1 / admittance) + 0,
           creal(admittance) < 0 ? ", which gives off energy" : "");
  puts(velocity == 0 && admittance == 0 ? ", rigid" : "");
}

void text_setting(const Results *results) {
  const minibem_problem *problem = results->problem;
  if (problem->kind == MINIBEM_CAPACITANCE)
    return;
  printf("Medium    %g m/s, %g kg/m^3", problem->sound_speed, problem->density);
  if (problem->kind == MINIBEM_TRANSMISSION)
    printf("; in the bodies %g m/s, %g kg/m^3", problem->inner_sound_speed, problem->inner_density);
  puts("; time dependence " TIME_DEPENDENCE);
  for (int64_t group = 0; results->group_areas && group < results->mesh.groups; group++)
    print_group(results, group);
}

static const char *picked(int asked) { return asked ? "" : " (auto)"; }

static void print_matrix(const Request *request, const minibem_run *run) {
  const double mebibyte = 1 << 20;
  printf("Matrix    %s%s, %" PRId64 " unknowns, %.1f MiB", matrix_names[run->matrix],
         picked(request->matrix), run->unknowns, (double)run->matrix_bytes / mebibyte);
  if (strcmp(run->device, "host") != 0)
    printf(" on the device %s", run->device);
  if (run->rank_bytes < run->matrix_bytes)
    printf(" (at most %.1f on a rank)", (double)run->rank_bytes / mebibyte);
  if (!isnan(run->matrix_error))
    printf(", measured error %.1e", run->matrix_error);
  putchar('\n');
}

static void print_strategy(const minibem_strategy *asked, const minibem_strategy *ran,
                           const minibem_layout *layout) {
  printf("Mode      %s%s", mode_names[ran->mode], picked(asked->mode));
  if (ran->exchange)
    printf(": exchange %s%s", exchange_names[ran->exchange], picked(asked->exchange));
  if (ran->packing)
    printf(", packing %s%s", packing_names[ran->packing], picked(asked->packing));
  if (ran->algorithm) {
    printf(", algorithm %s%s", algorithm_names[ran->algorithm], picked(asked->algorithm));
    printf(", chunks %d%s", ran->chunks, picked(asked->chunks));
    printf(", groups %d%s", ran->groups, picked(asked->groups));
  }
  putchar('\n');
  if (asked->mode && asked->mode != ran->mode)
    printf("Note      %s ran as %s%s\n", mode_names[asked->mode], mode_names[ran->mode],
           layout->threads == 1 ? ": one thread cannot be set aside to communicate"
           : layout->ranks == 1 ? ": one rank has nothing to communicate"
                                : "");
  if (asked->exchange && ran->exchange && asked->exchange != ran->exchange)
    puts("Note      the exchange is allreduce: a neighbour exchange needs a square matrix");
  if (!ran->algorithm || ran->mode == MINIBEM_SERIALIZED) /* only an overlapping allreduce is cut */
    return;
  if (asked->chunks && asked->chunks != ran->chunks)
    printf("Note      chunks: %d asked, %d used\n", asked->chunks, ran->chunks);
  if (asked->groups && asked->groups != ran->groups)
    printf("Note      groups: %d asked, %d used\n", asked->groups, ran->groups);
}

static void print_phases(const Results *results, const minibem_run *run) {
  const struct {
    const char *name;
    double seconds;
  } phases[] = {{"refinement", run->seconds.refinement},
                {"assembly", run->seconds.assembly},
                {"verification", run->seconds.verification},
                {"solve", run->seconds.solve},
                {"fields", run->seconds.fields},
                {"total", results->reading_seconds + run->seconds.total}};
  printf("\nSeconds   reading %.3f", results->reading_seconds);
  for (size_t i = 0; i < sizeof phases / sizeof *phases; i++)
    if (!isnan(phases[i].seconds))
      printf(", %s %.3f", phases[i].name, phases[i].seconds);
  putchar('\n');
}

/* Names the rank that computes longest, if it stands out from the median rank. */
static void print_slowest_rank(const Results *results, const minibem_run *run) {
  const double *seconds = run->rank_compute_seconds;
  int rank_count = seconds ? results->layout.ranks : 0, slowest = 0, faster_count = 0;
  for (int rank = 0; rank < rank_count; rank++)
    slowest = seconds[rank] > seconds[slowest] ? rank : slowest;
  double faster_sum = 0;
  for (int rank = 0; rank < rank_count; rank++) {
    bool is_faster = SLOW_RANK_FACTOR * seconds[rank] < seconds[slowest];
    faster_count += is_faster;
    faster_sum += is_faster ? seconds[rank] : 0;
  }
  if (faster_count == 0 || 2 * faster_count < rank_count)
    return;
  printf("Slowest   rank %d on ", slowest);
  print_escaped(stdout, results->hosts[slowest]);
  printf(" computes for %.3g ms in a product; %d of %d ranks average %.3g ms\n",
         1e3 * seconds[slowest], faster_count, rank_count, 1e3 * faster_sum / faster_count);
}

static void print_wave(const Request *request) {
  if (request->wavenumber > 0)
    printf(" at %.6g Hz, wavenumber %.6g /m", request->frequency, request->wavenumber);
  putchar('\n');
}

static void print_refinement(const Results *results, const minibem_run *run) {
  bool estimated = !isnan(run->discretisation_error);
  if (run->triangles == results->mesh.triangles && !estimated)
    return;
  print_count("Refined   to ", run->triangles, "triangle", "triangles");
  if (estimated)
    printf("; estimated discretisation error %.2g%%", 100 * run->discretisation_error);
  putchar('\n');
}

static void print_resolution(const Results *results, const Request *request) {
  double highest = survey_frequency(&results->mesh, results->problem);
  if (request->frequency > highest)
    printf("Note      the mesh resolves only up to %.4g Hz, so the answer is rough; use --refine "
           "auto\n",
           highest);
}

void text_solve(const Results *results, int index, bool brief) {
  const Request *request = &results->requests[index];
  const minibem_run *run = &results->runs[index];
  printf("%sProblem   %s", results->run_count > 1 ? "\n" : "",
         problem_names[results->problem->kind]);
  if (run->formulation)
    printf(" (%s)", run->formulation);
  print_wave(request);
  if (!request->abandoned) {
    if (isnan(run->seconds.refinement))
      print_resolution(results, request);
    else
      print_refinement(results, run);
    print_matrix(request, run);
    print_strategy(&request->strategy, &run->strategy, &results->layout);
    print_count("GMRES     ", run->iterations, "iteration", "iterations");
    print_count(" for ", run->vectors, "right-hand side", "right-hand sides");
    if (!isnan(run->residual))
      printf(", residual %.1e", run->residual);
    if (!isnan(run->seconds.product))
      printf("; a product takes %.3g ms", 1e3 * run->seconds.product);
    putchar('\n');
    answer_print(results, run, brief);
    table_efficiency(run);
    print_phases(results, run);
    print_slowest_rank(results, run);
  }
  if (request->failure)
    print_line("Failed", request->failure);
}

void text_bench(const Results *results) {
  const Request *first = results->requests;
  printf("Operator  %s %s", first->wavenumber > 0 ? "Helmholtz" : "Laplace",
         json_string_value(json_object_get(results->options, "operator")));
  print_count(" on ", results->runs->vectors, "vector", "vectors");
  print_wave(first);
  print_matrix(first, results->runs);
  for (int i = 0; i < results->run_count; i++)
    print_strategy(&first[i].strategy, &results->runs[i].strategy, &results->layout);
  if (results->runs->history)
    print_count("GMRES     ", results->runs->iterations, "iteration\n", "iterations\n");
  table_bench(results);
  print_phases(results, results->runs);
  print_slowest_rank(results, find_fastest_run(results, &results->runs->seconds.product_mean));
}

void text_verdict(const Results *results, bool is_valid) {
  fputs(is_valid ? "VALID" : "INVALID", stdout);
  const minibem_run *best =
      results->problem ? NULL : find_fastest_run(results, &results->runs->seconds.product_mean);
  if (best && isnan(best->rating)) {
    printf(" with no rating for %s storage", matrix_names[best->matrix]);
  } else if (best) {
    printf(" rating %.4g GFLOP/s: %s storage, ", best->rating, matrix_names[best->matrix]);
    print_strategy_names(best);
  }
  putchar('\n');
}
