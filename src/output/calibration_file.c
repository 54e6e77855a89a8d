#include "output/calibration.h"

#include "base/types.h"
#include "output/json.h"
#include "output/names.h"
#include "output/report.h"

#include <math.h>
#include <string.h>

const char *const model_keys[] = {"hockney", "loggp", "plogp"};

/* The ranges keep every prediction finite. */
typedef struct {
  double low, high;
} Range;
static const Range SECONDS = {0, 1e3}, RATE = {1e-3, 1e18}, SIZE = {1, 1e12}, CORES = {0, 4};

/* A number of a link, or a list with one for each of PLogP's sizes. */
typedef struct {
  const char *key;
  size_t offset;
  const Range *range;
  minibem_model model;
  bool list;
} Field;

static const Field FIELDS[] = {
    {"latency", offsetof(minibem_link, hockney.latency), &SECONDS, MINIBEM_HOCKNEY, false},
    {"bandwidth", offsetof(minibem_link, hockney.bandwidth), &RATE, MINIBEM_HOCKNEY, false},
    {"latency", offsetof(minibem_link, loggp.latency), &SECONDS, MINIBEM_LOGGP, false},
    {"overhead", offsetof(minibem_link, loggp.overhead), &SECONDS, MINIBEM_LOGGP, false},
    {"gap", offsetof(minibem_link, loggp.gap), &SECONDS, MINIBEM_LOGGP, false},
    {"gap_per_byte", offsetof(minibem_link, loggp.gap_per_byte), &SECONDS, MINIBEM_LOGGP, false},
    {"latency", offsetof(minibem_link, plogp.latency), &SECONDS, MINIBEM_PLOGP, false},
    {"interrupts", offsetof(minibem_link, plogp.interrupts), &CORES, MINIBEM_PLOGP, false},
    {"bytes", offsetof(minibem_link, plogp.bytes), &SIZE, MINIBEM_PLOGP, true},
    {"gap", offsetof(minibem_link, plogp.gap), &SECONDS, MINIBEM_PLOGP, true},
    {"send_overhead", offsetof(minibem_link, plogp.send_overhead), &SECONDS, MINIBEM_PLOGP, true},
    {"receive_overhead", offsetof(minibem_link, plogp.receive_overhead), &SECONDS, MINIBEM_PLOGP,
     true}};

/* ---- Writing ---- */

static void add_link(json_t *object, const minibem_link *link) {
  for (int model = 0; model < MINIBEM_MODELS; model++)
    json_add_object(object, model_keys[model]);
  for (const Field *field = FIELDS; field < FIELDS + LENGTH(FIELDS); field++) {
    const double *values = (const double *)((const char *)link + field->offset);
    json_object_set_new(json_object_get(object, model_keys[field->model]), field->key,
                        field->list ? json_numbers(values, link->plogp.count) : json_real(*values));
  }
}

static json_t *models_json(const double values[MINIBEM_MODELS]) {
  json_t *object = json_object();
  for (int model = 0; model < MINIBEM_MODELS; model++)
    json_set_number(object, model_keys[model], values[model]);
  return object;
}

static json_t *packing_json(const minibem_packing_times *times) {
  json_t *blocks = json_array();
  for (int i = 0; i < MINIBEM_BLOCK_LENGTHS; i++)
    json_array_append_new(
        blocks, json_pack("{sI sf sf}", "bytes", (json_int_t)times->blocks[i].bytes, "datatype",
                          times->blocks[i].datatype, "threads", times->blocks[i].threads));
  return json_pack("{sI sf so}", "bytes", (json_int_t)times->bytes, "contiguous", times->contiguous,
                   "blocks", blocks);
}

void calibration_add(json_t *report, const minibem_calibration *calibration) {
  const minibem_network *network = &calibration->network;
  json_object_set_new(report, "valid", json_boolean(!network->invalid));
  add_link(report, &network->link);
  if (network->node_ranks > 1) {
    json_t *within = json_add_object(report, "within_node");
    json_set_integer(within, "ranks", network->node_ranks);
    add_link(within, &network->within);
  }
  json_set_number(report, "sum_rate", network->sum_rate);
  json_set_number(report, "read_rate", network->read_rate);
  json_set_text(report, "faster_packing", packing_names[network->packing]);
  json_object_set_new(report, "packing", packing_json(&calibration->packing));
  json_object_set_new(report, "median_error", models_json(calibration->median_error));
  json_t *list = json_add_array(report, "collectives");
  for (int i = 0; i < calibration->collective_count; i++) {
    const minibem_collective *sum = &calibration->collectives[i];
    json_array_append_new(list,
                          json_pack("{ss sI sf so}", "algorithm", algorithm_names[sum->algorithm],
                                    "bytes", (json_int_t)sum->bytes, "measured", sum->measured,
                                    "predicted", models_json(sum->predicted)));
  }
}

/* ---- Reading ---- */

static Status read_number(const json_t *json, const char *name, Range range, double *value) {
  *value = number_of(json);
  if (!json_is_number(json))
    return set_error(MINIBEM_BAD_INPUT, "%s is %s", name, json ? "not a number" : "missing");
  if (*value < range.low || *value > range.high)
    return set_error(MINIBEM_BAD_INPUT, "%s must be from %g to %g, not %g", name, range.low,
                     range.high, *value);
  return MINIBEM_OK;
}

static Status read_field(const json_t *report, const char *prefix, const Field *field,
                         minibem_link *link) {
  char name[64];
  snprintf(name, sizeof name, "%s%s.%s", prefix, model_keys[field->model], field->key);
  const json_t *json = json_at(report, name);
  double *values = (double *)((char *)link + field->offset);
  if (!field->list)
    return read_number(json, name, *field->range, values);
  size_t count = json_array_size(json);
  if (count < 1 || count > MINIBEM_MAX_SIZES)
    return set_error(MINIBEM_BAD_INPUT, "%s must be a list of 1 to %d numbers", name,
                     MINIBEM_MAX_SIZES);
  if (link->plogp.count && link->plogp.count != (int)count)
    return set_error(MINIBEM_BAD_INPUT, "%s has %zu numbers for %d sizes", name, count,
                     link->plogp.count);
  link->plogp.count = (int)count;
  Status status = MINIBEM_OK;
  for (size_t i = 0; !status && i < count; i++) {
    status = read_number(json_array_get(json, i), name, *field->range, &values[i]);
    if (!status && field->range == &SIZE && i > 0 && values[i] <= values[i - 1])
      status = set_error(MINIBEM_BAD_INPUT, "%s must rise, but %g follows %g", name, values[i],
                         values[i - 1]);
  }
  return status;
}

static Status read_link(const json_t *report, const char *prefix, minibem_link *link) {
  Status status = MINIBEM_OK;
  for (const Field *field = FIELDS; !status && field < FIELDS + LENGTH(FIELDS); field++)
    status = read_field(report, prefix, field, link);
  return status;
}

static Status read_network(const json_t *report, minibem_network *network) {
  double node_ranks = 1;
  if (read_link(report, "", &network->link) ||
      read_number(json_at(report, "sum_rate"), "sum_rate", RATE, &network->sum_rate) ||
      read_number(json_at(report, "read_rate"), "read_rate", RATE, &network->read_rate) ||
      (json_at(report, "within_node") &&
       (read_number(json_at(report, "within_node.ranks"), "within_node.ranks", (Range){1, 1e6},
                    &node_ranks) ||
        read_link(report, "within_node.", &network->within))))
    return MINIBEM_BAD_INPUT;
  network->node_ranks = (int)node_ranks;
  network->nodes = (int)fmin(fmax(number_at(report, "machine.nodes"), 0), 1e9);
  network->invalid = json_is_false(json_at(report, "valid"));
  const char *packing = string_at(report, "faster_packing");
  for (network->packing = MINIBEM_DATATYPE; packing_names[network->packing]; network->packing++)
    if (!strcmp(packing, packing_names[network->packing]))
      return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT, "faster_packing must be datatype or threads, not '%.80s'",
                   packing);
}

Status calibration_read(const char *path, minibem_network *network) {
  *network = (minibem_network){0};
  json_t *report = NULL;
  Status status = report_read(path, &report);
  if (status)
    status = set_error(status, "--network: %s", minibem_message());
  else if (read_network(report, network))
    status = set_error(MINIBEM_BAD_INPUT, "--network: %s: not a usable calibration: %s", path,
                       minibem_message());
  json_decref(report);
  return status;
}
