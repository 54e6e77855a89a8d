/* What `predict` found, as text and as a report. */
#ifndef OUTPUT_PREDICTION_H
#define OUTPUT_PREDICTION_H

#include "minibem_network.h"

#include <jansson.h>

typedef struct {
  json_t *source;        /* the report that it starts from */
  const json_t *timed;   /* the run of that report which set the speed of the cores */
  const char *mesh_name; /* of questions.mesh, or NULL */
  minibem_network network;
  minibem_questions questions;
  minibem_run *runs; /* [rank count][strategy] */
} Prediction;

static inline int prediction_count(const Prediction *prediction) {
  return prediction->questions.rank_count * prediction->questions.strategy_count;
}

double get_node_rank_count(const Prediction *prediction);

void prediction_print(const Prediction *prediction);
void prediction_add(json_t *report, const Prediction *prediction);

#endif
