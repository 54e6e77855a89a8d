/* What the titles, headers and comments of a point list say about its columns. */
#ifndef CLI_POINT_HEADER_H
#define CLI_POINT_HEADER_H

#include "base/status.h"

typedef struct {
  int column_count;  /* 0 if there is no header */
  int columns[3];    /* of x, y and z */
  int order[3];      /* of x, y and z among these three columns */
  bool is_permuted;  /* the order is not x, y, z */
  bool is_delimited; /* by commas or semicolons, and not in a comment */
} PointHeader;

/* Finds the columns that `text` names. Returns false if it does not name x, y and z. */
bool find_header(const char *text, PointHeader *header);

/* Fails if `text` names a unit other than metres, angles, or axes in an order that is unclear. */
Status check_heading(const char *text);

/* Whether `word` is a unit or a coordinate that a list of Cartesian points in metres cannot have.
 */
bool is_unsupported_unit(const char *word, size_t length);

#endif
