#include "cli/command_state.h"

#include "base/clock.h"
#include "cli/problem.h"
#include "cli/world.h"
#include "output/calibration.h"
#include "output/file.h"
#include "output/text.h"

#include <math.h>
#include <string.h>

minibem_strategy create_strategy(const Options *options) {
  return (minibem_strategy){.mode = option_choice(options, "mode", 0),
                            .exchange = option_choice(options, "exchange", 0),
                            .algorithm = option_choice(options, "algorithm", 0),
                            .packing = option_choice(options, "packing", 0),
                            .chunks = (int)option_number(options, "chunks"),
                            .groups = (int)option_number(options, "groups"),
                            .compute_tasks = (int)option_number(options, "compute-tasks")};
}

static minibem_settings create_settings(const Options *options) {
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = option_number(options, "tolerance");
  settings.device = option_choice(options, "device", 0);
  settings.matrix = option_choice(options, "matrix", 0);
  settings.strategy = create_strategy(options);
  if (options->command->scope == SOLVE) {
    settings.max_iterations = (int)option_number(options, "max-iterations");
    settings.precondition = strcmp(option_text(options, "preconditioner"), "none") != 0;
  }
  settings.refine = !strcmp(option_text(options, "refine"), "auto");
  if (option_value(options, "accuracy"))
    settings.accuracy = option_number(options, "accuracy");
  settings.trace = option_value(options, "trace");
  settings.surface = option_value(options, "vtu");
  return settings;
}

/* Collective. NULL without --network; otherwise it lasts as long as the options. */
static Status read_network(Options *options, const minibem_network **network) {
  *network = NULL;
  const char *path = option_text(options, "network");
  if (!path)
    return MINIBEM_OK;
  minibem_network *read = pool_alloc(&options->pool, 1, sizeof *read);
  Status status = synchronize_world(read && is_root_rank() ? calibration_read(path, read)
                                                           : pool_status(&options->pool));
  if (status)
    return status;
  broadcast_from_root(read, sizeof *read);
  *network = read;
  return MINIBEM_OK;
}

/* A file that goes to standard output has it to itself, so that it can be piped. */
static bool is_standard_output_used(const Options *options) {
  for (const Option *option = option_table; option->name; option++) {
    const char *path = option->file == OUTPUT ? option_text(options, option->name) : NULL;
    if (path && file_is_stream(path, stdout))
      return true;
  }
  return false;
}

static Status gather_hosts(Results *results, Pool *pool) {
  char name[sizeof *results->hosts] = "";
  int length = 0;
  MPI_Get_processor_name(name, &length);
  results->hosts = pool_alloc(pool, is_root_rank() ? results->layout.ranks : 1, sizeof name);
  Status status = synchronize_world(pool_status(pool));
  if (!status)
    MPI_Gather(name, sizeof name, MPI_CHAR, results->hosts, sizeof name, MPI_CHAR, 0,
               MPI_COMM_WORLD);
  return status;
}

Status initialize_command(CommandState *state, Options *options, int run_count) {
  *state = (CommandState){.options = options, .settings = create_settings(options)};
  state->prints_text = is_root_rank() && !is_standard_output_used(options);
  /* Every rank sets the callback or none does: the library wants the same arguments from all. */
  broadcast_from_root(&state->prints_text, sizeof state->prints_text);
  state->settings.progress = state->prints_text ? progress_show : NULL;
  state->settings.progress_context = &state->progress;
  state->prints_text &= is_root_rank();

  Results *results = &state->results;
  *results = (Results){.command = options->command->name,
                       .options = options->values,
                       .tolerance = state->settings.tolerance,
                       .reference_pressure = option_number(options, "reference-pressure"),
                       .requests = pool_alloc(&options->pool, run_count, sizeof(Request)),
                       .runs = pool_alloc(&options->pool, run_count, sizeof(minibem_run))};
  Status status = synchronize_world(pool_status(&options->pool));
  if (!status)
    status = read_network(options, &state->settings.network);
  if (!status)
    status = minibem_layout_get(MPI_COMM_WORLD, &results->layout);
  if (!status && !(status = gather_hosts(results, &options->pool)))
    results->run_count = run_count;
  return status;
}

Status load_command_mesh(CommandState *state) {
  const Options *options = state->options;
  Results *results = &state->results;
  double start = wall_time();
  Status status = load_mesh(MPI_COMM_WORLD, options->values, &state->mesh);
  if (status)
    return status;
  results->reading_seconds = wall_time() - start;
  results->mesh = minibem_mesh_describe(state->mesh);
  results->mesh_name = option_text(options, "mesh");
  if (state->prints_text) {
    text_opening(results);
    if (*options->unused)
      printf("Note      this run does not use the case file's %s\n", options->unused);
    fflush(stdout);
  }
  if (is_root_rank())
    text_warnings(&results->layout);
  return MINIBEM_OK;
}

Status start_command(CommandState *state, Options *options, int run_count) {
  Status status = initialize_command(state, options, run_count);
  return status ? status : load_command_mesh(state);
}

Request create_request(const CommandState *state, double wave) {
  Request request = {.matrix = state->settings.matrix, .strategy = state->settings.strategy};
  if (wave > 0) {
    double per_hertz = 2 * M_PI / option_number(state->options, "sound-speed");
    bool in_hertz = option_value(state->options, "frequency");
    request.frequency = in_hertz ? wave : wave / per_hertz;
    request.wavenumber = in_hertz ? wave * per_hertz : wave;
  }
  return request;
}

void record_run_failure(CommandState *state, int index) {
  const char *copy = pool_printf(&state->options->pool, "%s", minibem_message());
  state->results.requests[index].failure = copy ? copy : "out of memory";
}

Status finish_command(CommandState *state, Status status) {
  status = outputs_finish(&state->outputs, status);
  if (state->prints_text && state->outputs.has_results)
    text_verdict(&state->results, !status);
  free_command_state(state);
  return status;
}

void free_command_state(CommandState *state) {
  for (int i = 0; i < state->results.run_count; i++)
    minibem_run_free(&state->results.runs[i]);
  minibem_mesh_free(state->mesh);
}
