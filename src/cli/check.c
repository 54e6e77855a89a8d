#include "cli/commands.h"

#include "base/memory.h"
#include "cli/command_state.h"
#include "cli/problem.h"
#include "cli/world.h"
#include "output/document.h"
#include "output/json.h"
#include "output/names.h"
#include "output/survey.h"

#include <math.h>

static const double MIB = 1 << 20;

/* Of a sweep, the highest frequency needs the most; without any, it is that which the mesh
 * resolves. */
static double select_wavenumber(const CommandState *state, double highest_frequency) {
  const json_t *waves = option_waves(state->options);
  double wave = 0;
  for (size_t i = 0; i < json_array_size(waves); i++)
    wave = fmax(wave, json_number_value(json_array_get(waves, i)));
  return waves ? create_request(state, wave).wavenumber
               : 2 * M_PI * highest_frequency / option_number(state->options, "sound-speed");
}

static Status estimate(const CommandState *state, const minibem_problem *problem, double wavenumber,
                       minibem_run *run) {
  minibem_solver *solver = NULL;
  Status status =
      minibem_solver_create(MPI_COMM_WORLD, state->mesh, problem, &state->settings, &solver);
  if (!status)
    status = minibem_solver_estimate(solver, wavenumber, run);
  minibem_solver_free(solver);
  return status;
}

static void print_estimate(const CommandState *state, const minibem_problem *problem,
                           double wavenumber, const minibem_run *run) {
  printf("Memory    %s", problem_names[problem->kind]);
  if (problem->kind != MINIBEM_CAPACITANCE)
    printf(" at %.4g Hz", wavenumber * problem->sound_speed / (2 * M_PI));
  else if (state->settings.refine)
    printf(", before any refinement,");
  printf(" has %lld unknowns: about %.1f MiB for the %s matrix, and %.1f MiB more on each rank\n",
         (long long)run->unknowns, (double)run->matrix_bytes / MIB, matrix_names[run->matrix],
         (double)run->other_bytes / MIB);
  double room = memory_available(1);
  if ((double)(run->matrix_bytes + run->other_bytes) > room)
    printf("Note      that does not fit on this node alone, which has %.0f MiB free\n", room / MIB);
}

static Status write_report(const CommandState *state, double highest_frequency, Status verdict) {
  const Results *results = &state->results;
  json_t *report = document_create(results->command, results->options);
  json_object_set_new(report, "valid", json_boolean(!verdict));
  json_set_text(report, "failure", results->requests->failure);
  survey_add(json_add_object(report, "mesh"), &results->mesh);
  json_set_number(json_object_get(report, "mesh"), "highest_frequency", highest_frequency);
  if (!verdict) {
    json_t *memory = json_add_object(report, "estimate");
    json_set_integer(memory, "triangles", results->runs->triangles);
    json_set_integer(memory, "unknowns", results->runs->unknowns);
    json_set_text(memory, "matrix", matrix_names[results->runs->matrix]);
    json_set_integer(memory, "matrix_bytes", results->runs->matrix_bytes);
    json_set_integer(memory, "other_bytes", results->runs->other_bytes);
  }
  Status status = document_finish(report, option_text(state->options, "report"));
  return status ? status : verdict;
}

/* What would stop a solve is this command's finding, and not its error. */
static Status check(CommandState *state) {
  Options *options = state->options;
  minibem_problem problem = problem_outline(options->values);
  double highest = survey_frequency(&state->results.mesh, &problem);
  Status status =
      synchronize_world(state->prints_text ? survey_print_parts(&state->results.mesh) : MINIBEM_OK);
  if (!status && option_value(options, "source"))
    status = problem_from(options, &problem);
  if (!status && problem.kind == MINIBEM_HARD)
    status = synchronize_world(
        conditions_from(options->values, &state->results.mesh, &problem, &options->pool));
  if (status)
    return status;
  if (state->prints_text)
    printf("Sound     without refinement, the mesh resolves up to %.4g Hz at %g m/s\n", highest,
           survey_speed(&problem));
  double wavenumber = select_wavenumber(state, highest);
  Status verdict = estimate(state, &problem, wavenumber, state->results.runs);
  if (verdict) {
    record_run_failure(state, 0);
    verdict = MINIBEM_INVALID;
  } else if (state->prints_text) {
    print_estimate(state, &problem, wavenumber, state->results.runs);
  }
  if (state->prints_text)
    puts(verdict ? "INVALID" : "VALID");
  return is_root_rank() ? write_report(state, highest, verdict) : MINIBEM_OK;
}

Status command_check(Options *options) {
  CommandState state;
  Status status = start_command(&state, options, 1);
  if (!status)
    status = check(&state);
  free_command_state(&state);
  return status;
}
