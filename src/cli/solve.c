#include "cli/commands.h"

#include "cli/command_state.h"
#include "cli/problem.h"
#include "cli/resume.h"
#include "cli/world.h"
#include "output/circuit.h"
#include "output/survey.h"
#include "output/text.h"

/* The matrix is symmetric, so that C is too within about the solver's tolerance. */
static const double ASYMMETRY_FACTOR = 10;

static Status set_conditions(CommandState *state, minibem_problem *problem) {
  Results *results = &state->results;
  results->group_areas = survey_areas(&results->mesh, results->mesh.group, results->mesh.groups,
                                      &state->options->pool);
  Status status = pool_status(&state->options->pool);
  return synchronize_world(status ? status
                                  : conditions_from(state->options->values, &results->mesh, problem,
                                                    &state->options->pool));
}

/* If no run has results, the command ends with the error of the last. */
static Status get_sweep_status(const Results *results, Status last) {
  const Request *first = NULL;
  int failures = 0, abandoned = 0;
  for (int i = 0; i < results->run_count; i++) {
    if (results->requests[i].failure && !failures++)
      first = &results->requests[i];
    abandoned += results->requests[i].abandoned;
  }
  if (!first || results->run_count == 1 || abandoned == results->run_count)
    return last;
  return set_error(MINIBEM_INVALID, "%d of %d frequencies failed, the first at %g Hz: %s", failures,
                   results->run_count, first->frequency, first->failure);
}

static Status check_symmetry(const CommandState *state, const minibem_run *run) {
  double asymmetry = is_root_rank() ? circuit_check(run).asymmetry : 0;
  if (asymmetry <= ASYMMETRY_FACTOR * state->settings.tolerance)
    return MINIBEM_OK;
  return set_error(MINIBEM_INVALID, "the capacitance matrix is not symmetric: it is off by %.1e",
                   asymmetry);
}

static bool starts_with_lowest(const json_t *waves) {
  for (size_t i = 1; i < json_array_size(waves); i++)
    if (json_number_value(json_array_get(waves, i)) < json_number_value(json_array_get(waves, 0)))
      return false;
  return true;
}

/* Collective. Whether rank 0 has taken the next run from the report of an interrupted sweep. */
static bool restore_run(CommandState *state) {
  bool restored = is_root_rank() && outputs_restore_run(&state->outputs);
  broadcast_from_root(&restored, sizeof restored);
  return restored;
}

/* An error invalidates only its own run. But an error at the lowest frequency recurs at all others,
 * so if that frequency is the first, the command ends at once. */
static Status solve_each(CommandState *state, minibem_solver *solver, const json_t *waves) {
  const Options *options = state->options;
  Results *results = &state->results;
  Status status = MINIBEM_OK;
  for (int i = 0; i < results->run_count; i++) {
    Request *request = &results->requests[i];
    minibem_run *run = &results->runs[i];
    *request = create_request(state, json_number_value(json_array_get(waves, i)));
    if (restore_run(state))
      continue;
    status = minibem_solve(solver, request->wavenumber, run);
    progress_clear(&state->progress);
    if (!status && results->problem->kind == MINIBEM_CAPACITANCE)
      status = synchronize_world(check_symmetry(state, run));
    request->abandoned = status > MINIBEM_INVALID;
    if (request->abandoned && i == 0 && starts_with_lowest(waves))
      return status;
    if (status)
      record_run_failure(state, i);
    if (is_root_rank())
      outputs_add_run(&state->outputs);
    if (state->prints_text)
      text_solve(results, i, option_value(options, "report") || option_value(options, "csv"));
    fflush(stdout);
    if (!option_value(options, "trace"))
      minibem_run_free(run);
  }
  return get_sweep_status(results, status);
}

static void open_outputs(CommandState *state) {
  Results *results = &state->results;
  if (results->run_count > 1)
    results->input_checksum =
        compute_input_checksum(state->options, results, state->settings.network);
  outputs_open(&state->outputs, state->options, results);
  if (state->prints_text && state->outputs.saved_count > 0)
    printf("Resumed   the report already holds %d of %d frequencies\n", state->outputs.saved_count,
           results->run_count);
}

Status command_solve(Options *options) {
  const json_t *waves = option_waves(options);
  if (!waves && option_choice(options, "problem", 0) != MINIBEM_CAPACITANCE)
    return set_error(MINIBEM_BAD_INPUT, "the problem %s needs --frequency or --wavenumber",
                     option_text(options, "problem"));
  minibem_problem problem;
  Status status = problem_from(options, &problem);
  if (!status && option_value(options, "csv") && waves && !problem.point_count &&
      !problem.direction_count)
    status = set_error(MINIBEM_BAD_INPUT,
                       "--csv %s would be empty: give --point, --points, --direction or --polar",
                       option_text(options, "csv"));
  if (status)
    return status;
  CommandState state;
  status = start_command(&state, options, waves ? (int)json_array_size(waves) : 1);
  state.results.problem = &problem;
  minibem_solver *solver = NULL;
  if (!status && problem.kind == MINIBEM_HARD)
    status = set_conditions(&state, &problem);
  if (!status && state.prints_text)
    text_setting(&state.results);
  if (!status)
    status = minibem_solver_create(MPI_COMM_WORLD, state.mesh, &problem, &state.settings, &solver);
  if (!status && is_root_rank())
    open_outputs(&state);
  if (!status)
    status = solve_each(&state, solver, waves);
  minibem_solver_free(solver);
  return finish_command(&state, status);
}
