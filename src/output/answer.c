#include "output/answer.h"

#include "output/circuit.h"
#include "output/escape.h"
#include "output/levels.h"

#include <inttypes.h>

enum { BRIEF_ROWS = 10 };

static int64_t count_shown_rows(int64_t count, bool brief) {
  return brief ? MIN(count, BRIEF_ROWS) : count;
}

static void print_rest(int64_t shown, int64_t count) {
  if (shown < count)
    printf("  ... and %" PRId64 " more in the files\n", count - shown);
}

static void print_position(Vec3 at) { printf(" %10.5g %10.5g %10.5g", at.x, at.y, at.z); }

static void print_form(const char *title, CapacitanceForm *entry, const minibem_run *run,
                       bool brief) {
  int64_t count = run->conductor_count, shown = count_shown_rows(count, brief);
  printf("\n%s\n", title);
  for (int64_t row = 0; row < shown; row++) {
    for (int64_t column = 0; column < shown; column++)
      printf(" %14.6e", entry(run, row, column));
    fputs(shown < count ? " ...  " : "  ", stdout);
    print_escaped(stdout, run->conductor_names[row]);
    putchar('\n');
  }
  print_rest(shown, count);
}

static void print_capacitance(const Results *results, const minibem_run *run, bool brief) {
  print_form("Maxwell capacitance matrix, in farads", maxwell_entry, run, brief);
  if (run->conductor_count == 1)
    return;
  print_form("Circuit form, in farads: between conductors, and on the diagonal to infinity",
             circuit_entry, run, brief);
  CircuitCheck check = circuit_check(run);
  printf("\nCheck     symmetric within %.1e; ", check.asymmetry);
  if (check.wrong_sign <= results->tolerance)
    puts("the signs are right");
  else
    printf("a capacitor is negative, by %.1e of its conductors' capacitance, which is the least "
           "that this mesh is off\n",
           check.wrong_sign);
}

static void print_potential(const minibem_problem *problem, const minibem_run *run, bool brief) {
  int64_t count = problem->point_count, shown = count_shown_rows(count, brief);
  int64_t conductors = count_shown_rows(run->conductor_count, brief);
  puts("\nPotential in V at points in m, with each conductor in turn at 1 V and the others at 0");
  printf(" %10s %10s %10s\n", "x", "y", "z");
  for (int64_t i = 0; i < shown; i++) {
    print_position(field_place(problem, PRESSURE, i));
    for (int64_t conductor = 0; conductor < conductors; conductor++)
      printf(" %14.6e", run->potential[conductor * count + i]);
    puts(conductors < run->conductor_count ? " ..." : "");
  }
  print_rest(shown, count);
}

static void print_field(const Results *results, const minibem_run *run, FieldKind kind, int vector,
                        bool brief) {
  const minibem_problem *problem = results->problem;
  Field field = field_of(problem, run, kind);
  int64_t shown = count_shown_rows(field.count, brief);
  bool strength = kind == FAR_FIELD && !isnan(target_strength(problem, vector, 1));
  printf("\n%s, for %s and " TIME_DEPENDENCE "; ",
         kind == PRESSURE ? "Total pressure in Pa at points in m"
                          : "Far field in Pa m, by direction",
         source_name(problem, vector).text);
  if (strength)
    puts("target strength in dB re 1 m^2");
  else
    printf("level%s in dB re %g uPa\n", kind == PRESSURE ? "" : " at 1 m",
           1e6 * results->reference_pressure);
  printf(" %10s %10s %10s %14s %14s %14s %8s\n", "x", "y", "z", "real", "imaginary", "magnitude",
         strength ? "TS" : "SPL");
  for (int64_t i = 0; i < shown; i++) {
    double complex value = field.values[vector * field.count + i];
    print_position(field_place(problem, kind, i));
    if (isnan(creal(value)))
      puts("    none (inside a body)");
    else
      printf(" %14.6e %14.6e %14.6e %8.2f\n", creal(value), cimag(value), cabs(value),
             strength ? target_strength(problem, vector, value) : pressure_level(results, value));
  }
  print_rest(shown, field.count);
}

void answer_print(const Results *results, const minibem_run *run, bool brief) {
  const minibem_problem *problem = results->problem;
  if (run->farads)
    print_capacitance(results, run, brief);
  else if (!problem->point_count && !problem->direction_count && !run->on_triangles &&
           !run->on_vertices)
    puts("Note      no field was asked for: give --point, --points, --direction, --polar or --vtu");
  if (run->potential)
    print_potential(problem, run, brief);
  for (FieldKind kind = 0; kind < FIELD_KINDS; kind++)
    for (int vector = 0; field_of(problem, run, kind).values && vector < run->vectors; vector++)
      print_field(results, run, kind, vector, brief);
}
