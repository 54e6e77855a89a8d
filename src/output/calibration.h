/* A calibration as text, and as the JSON file that --network reads back. */
#ifndef OUTPUT_CALIBRATION_H
#define OUTPUT_CALIBRATION_H

#include "base/status.h"
#include "minibem_network.h"

#include <jansson.h>

/* The keys of the models in a report, and their names for people. */
extern const char *const model_keys[MINIBEM_MODELS], *const model_names[MINIBEM_MODELS];

void calibration_print(const minibem_calibration *calibration, const minibem_layout *layout);

void calibration_add(json_t *report, const minibem_calibration *calibration);

/* Refuses a file in which a figure is missing or out of range, and names that figure. */
Status calibration_read(const char *path, minibem_network *network);

/* The table of packings, which `bench` shows too. */
void packing_print(const minibem_packing_times *times);

#endif
