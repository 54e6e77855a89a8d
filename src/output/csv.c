#include "output/csv.h"

#include "output/circuit.h"
#include "output/decimal.h"
#include "output/levels.h"

#include <string.h>

/* Each of these prints one field and the comma after it. */

/* A spreadsheet takes text that starts with one of these for a formula, even between quotes. */
static void print_text(FILE *stream, const char *text) {
  char first = text[strspn(text, " \t\r\n")];
  fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
  for (; *text; text++)
    fputs(*text == '"' ? "\"\"" : (char[]){*text, '\0'}, stream);
  fputs("\",", stream);
}

static void print_number(FILE *stream, double value) {
  if (isfinite(value))
    print_real(stream, value);
  putc_unlocked(',', stream);
}

static void print_position(FILE *stream, Vec3 at) {
  for (int axis = 0; axis < 3; axis++)
    print_number(stream, vec3_axis(at, axis));
}

static void print_form(FILE *stream, const char *name, CapacitanceForm *entry,
                       const minibem_run *run, const char *status) {
  for (int row = 0; row < run->conductor_count; row++) {
    for (int column = 0; column < run->conductor_count; column++) {
      fprintf(stream, "%s,", name);
      print_text(stream, run->conductor_names[row]);
      print_text(stream, run->conductor_names[column]);
      fputs(",,,", stream);
      print_number(stream, entry(run, row, column));
      fprintf(stream, "F,%s\n", status);
    }
  }
}

static void print_capacitance(FILE *stream, const minibem_problem *problem, const minibem_run *run,
                              const char *status) {
  fputs("quantity,conductor,other_conductor,x_m,y_m,z_m,value,unit,status\n", stream);
  print_form(stream, "maxwell", maxwell_entry, run, status);
  print_form(stream, "circuit", circuit_entry, run, status);
  for (int64_t i = 0; i < run->conductor_count * problem->point_count; i++) {
    fputs("potential,", stream);
    print_text(stream, run->conductor_names[i / problem->point_count]);
    fputc(',', stream);
    print_position(stream, field_place(problem, PRESSURE, i % problem->point_count));
    print_number(stream, run->potential[i]);
    fprintf(stream, "V,%s\n", status);
  }
}

/* A run without results keeps its rows, with empty values, so that every frequency has the same. */
static void print_field(FILE *stream, const Results *results, int index, FieldKind kind, int vector,
                        const char *status) {
  const minibem_problem *problem = results->problem;
  const Request *request = &results->requests[index];
  Field field = field_of(problem, &results->runs[index], kind);
  SourceName source = source_name(problem, vector);
  for (int64_t i = 0; i < field.count; i++) {
    double complex value = request->abandoned ? NAN : field.values[vector * field.count + i];
    /* As the report stores it, so that a resumed sweep derives the same digits. */
    value = isnan(creal(value)) ? NAN + I * NAN
                                : round_real(creal(value)) + I * round_real(cimag(value));
    print_number(stream, request->frequency);
    print_text(stream, source.text);
    fprintf(stream, "%s,", field.name);
    print_position(stream, field_place(problem, kind, i));
    print_number(stream, creal(value));
    print_number(stream, cimag(value));
    print_number(stream, cabs(value));
    fprintf(stream, "%s,", field.unit);
    print_number(stream, carg(value) * 180 / M_PI);
    print_number(stream, pressure_level(results, value));
    print_number(stream, kind == FAR_FIELD ? target_strength(problem, vector, value) : NAN);
    fprintf(stream, TIME_DEPENDENCE ",%s\n",
            !request->failure && isnan(creal(value)) ? "inside" : status);
  }
}

void csv_print_run(FILE *stream, const Results *results, int index) {
  const minibem_problem *problem = results->problem;
  const char *status = results->requests[index].failure ? "invalid" : "valid";
  if (problem->kind == MINIBEM_CAPACITANCE) {
    print_capacitance(stream, problem, &results->runs[index], status);
    return;
  }
  if (index == 0)
    fprintf(stream,
            "frequency_Hz,source,quantity,x_m,y_m,z_m,real,imaginary,magnitude,unit,phase_deg,"
            "spl_dB_re_%guPa,target_strength_dB_re_1m2,time_dependence,status\n",
            1e6 * results->reference_pressure);
  for (FieldKind kind = 0; kind < FIELD_KINDS; kind++)
    for (int vector = 0; vector < MAX(problem->source_count, 1); vector++)
      print_field(stream, results, index, kind, vector, status);
}
