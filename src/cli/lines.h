/* Line-oriented text input, with any line terminator. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include "base/pool.h"

/* Whether `path` is a pipe or a device, which only rank 0 may read. */
bool is_stream(const char *path);

/* `line` is trimmed, and the pool owns it. The caller adds the location to an error message. */
typedef Status LineHandler(void *context, char *line, int number);

/* Collective, but the status of `handler` is local. Each rank reads its own copy of a regular file;
 * rank 0 broadcasts a stream. */
Status read_lines(const char *path, Pool *pool, LineHandler *handler, void *context);

/* Returns the first of `marks` that starts a word outside quotes, or else the end of `line`. */
char *find_comment(char *line, const char *marks);

/* Removes the whitespace around `text`, and then a pair of quotes. Works in place. */
char *strip_quotes(char *text);

#endif
