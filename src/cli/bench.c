#include "cli/commands.h"

#include "base/types.h"
#include "cli/command_state.h"
#include "cli/sizing.h"
#include "cli/world.h"
#include "output/calibration.h"
#include "output/json.h"
#include "output/text.h"

enum { MAX_STRATEGY_COUNT = 1000 };

static size_t count_values(const Options *options, const char *name) {
  return MAX(json_array_size(option_value(options, name)), 1);
}

/* Fills in the lists whose defaults depend on the run. */
static void complete_lists(Options *options, int thread_count) {
  json_t *values = options->values;
  if (!option_value(options, "mode")) /* with one thread, tasks would run as polling */
    json_object_set_new(
        values, "mode",
        json_pack("[s s* s]", "serialized", thread_count > 1 ? "tasks" : NULL, "polling"));
  bool has_algorithms = count_values(options, "algorithm") > 1;
  bool has_packings = count_values(options, "packing") > 1;
  if ((has_algorithms || has_packings) && count_values(options, "exchange") == 1 &&
      option_choice(options, "exchange", 0) == MINIBEM_EXCHANGE_AUTO)
    json_object_set_new(values, "exchange",
                        json_pack("[s* s*]", has_algorithms ? "allreduce" : NULL,
                                  has_packings ? "neighbor" : NULL));
  /* As in the report of a solve, a single value of these is not a list. */
  if (!has_algorithms)
    json_object_set(values, "algorithm", json_array_get(option_value(options, "algorithm"), 0));
  if (!has_packings)
    json_object_set(values, "packing", json_array_get(option_value(options, "packing"), 0));
}

/* Each mode with each exchange, and each exchange with each of its variants: the algorithms of an
 * allreduce, or the packings of a neighbour exchange. Returns the count, or more than the maximum.
 */
static int list_strategies(const Options *options, minibem_strategy *strategies) {
  int count = 0;
  size_t exchange_count = count_values(options, "exchange");
  for (size_t i = 0; i < count_values(options, "mode") * exchange_count; i++) {
    minibem_strategy strategy = create_strategy(options);
    strategy.mode = option_choice(options, "mode", i / exchange_count);
    strategy.exchange = option_choice(options, "exchange", i % exchange_count);
    bool is_neighbor = strategy.exchange == MINIBEM_NEIGHBOR;
    const char *variant = is_neighbor ? "packing" : "algorithm";
    size_t variant_count = strategy.mode == MINIBEM_REFERENCE ? 1 : count_values(options, variant);
    for (size_t v = 0; v < variant_count; v++) {
      if (count == MAX_STRATEGY_COUNT)
        return count + 1;
      strategy.algorithm = option_choice(options, "algorithm", is_neighbor ? 0 : v);
      strategy.packing = option_choice(options, "packing", is_neighbor ? v : 0);
      strategies[count++] = strategy;
    }
  }
  return count;
}

static Status time_products(CommandState *state, const minibem_strategy *strategies) {
  Options *options = state->options;
  Results *results = &state->results;
  for (int i = 0; i < results->run_count; i++) {
    results->requests[i] = create_request(state, json_number_value(option_waves(options)));
    results->requests[i].strategy = strategies[i];
  }
  minibem_benchmark benchmark = {.kind = option_choice(options, "operator", 0),
                                 .wavenumber = results->requests->wavenumber,
                                 .products = (int)option_number(options, "products"),
                                 .vectors = (int)option_number(options, "vectors"),
                                 .strategy_count = results->run_count,
                                 .strategies = strategies,
                                 .duration = option_number(options, "duration"),
                                 .iterations = (int)option_number(options, "iterations")};
  bool has_limit = option_value(options, "memory-per-rank");
  Status status = has_limit ? choose_sphere_size(state, &benchmark) : MINIBEM_OK;
  if (status || (status = load_command_mesh(state)))
    return status;
  status = minibem_bench(MPI_COMM_WORLD, state->mesh, &benchmark, &state->settings, results->runs);
  progress_clear(&state->progress);
  if (status > MINIBEM_INVALID)
    return status;
  for (int i = 0; i < results->run_count; i++)
    if (status && !results->runs[i].valid)
      record_run_failure(state, i);
  if (is_root_rank())
    outputs_open(&state->outputs, options, results);
  for (int i = 0; is_root_rank() && i < results->run_count; i++)
    outputs_add_run(&state->outputs);
  if (state->prints_text)
    text_bench(results);
  return status;
}

/* If the runs compare packings, times them between two ranks too. */
static Status time_packing(const CommandState *state) {
  const Results *results = &state->results;
  bool has_run[MINIBEM_THREADS + 1] = {false};
  for (int i = 0; i < results->run_count; i++)
    has_run[results->runs[i].strategy.packing] = true;
  if (results->layout.ranks == 1 || !has_run[MINIBEM_DATATYPE] || !has_run[MINIBEM_THREADS])
    return MINIBEM_OK;
  minibem_packing_times times;
  Status status = minibem_packing_time(MPI_COMM_WORLD, &times);
  if (!status && state->prints_text)
    packing_print(&times);
  return status;
}

Status command_bench(Options *options) {
  minibem_layout layout;
  Status status = minibem_layout_get(MPI_COMM_WORLD, &layout);
  if (status)
    return status;
  complete_lists(options, layout.threads);
  if ((status = synchronize_world(json_memory_status())))
    return status;
  minibem_strategy strategies[MAX_STRATEGY_COUNT];
  int count = list_strategies(options, strategies);
  if (count > MAX_STRATEGY_COUNT)
    return set_error(MINIBEM_BAD_INPUT,
                     "--mode, --exchange, --algorithm and --packing make more than %d runs",
                     MAX_STRATEGY_COUNT);
  CommandState state;
  status = initialize_command(&state, options, count);
  if (!status)
    status = time_products(&state, strategies);
  if (!status)
    status = time_packing(&state);
  return finish_command(&state, status);
}
