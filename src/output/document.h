/* What the reports of `check`, `calibrate` and `predict` have in common. */
#ifndef OUTPUT_DOCUMENT_H
#define OUTPUT_DOCUMENT_H

#include "base/status.h"

#include <jansson.h>

/* A valid report, with the keys that open every one. */
json_t *document_create(const char *command, json_t *options);

/* Writes the report, unless `path` is NULL, and releases it. */
Status document_finish(json_t *report, const char *path);

/* False if the report goes to standard output, which it then has to itself. */
bool document_allows_text(const char *path);

#endif
