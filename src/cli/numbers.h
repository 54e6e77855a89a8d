/* Numbers as users write them. A message quotes the text; the caller adds its location. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "base/status.h"

enum { MAX_NUMBER_LENGTH = 127 };

/* A finite decimal number, with only whitespace around it. The minus sign may be Unicode. */
Status parse_real(const char *text, double *number);

/* The same, but a decimal comma is accepted unless it could be a thousands separator. */
Status parse_coordinate(const char *text, double *number);

/* Fail if a comma in a list, or in RE,IM, is likely to be a decimal or thousands separator. */
Status check_list_commas(const char *text);
Status check_complex_comma(const char *text);

#endif
