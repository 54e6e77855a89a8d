/* Strings from users' files, whose encoding is not known. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/pool.h"

/* A string that need not end in a NUL. */
typedef struct {
  const char *start;
  size_t length;
} Text;

/* The byte count of the UTF-8 character that starts the nonempty `text`, or 0 if it is invalid. */
size_t get_utf8_length(Text text);

/* A copy in which each byte that is not UTF-8 is read as Latin-1, and each control character is a
 * blank. NULL if the pool has failed. */
char *convert_to_utf8(Text text, Pool *pool);

#endif
