/* Output files that are either written whole or left as they were. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include "base/status.h"

#include <limits.h>
#include <stdio.h>

/* Need not check its writes: the stream remembers a failure. */
typedef Status FileWriter(FILE *stream, const void *content);

/* Writes beside `path`, or beside the target of a link, and then renames. Devices, pipes and the
 * program's own standard streams are written in place. */
Status file_write(const char *path, FileWriter *writer, const void *content);

typedef struct {
  char text[PATH_MAX + NAME_MAX];
} Path;

/* Unlike realpath, this follows a link whose target does not exist yet. */
Path follow_links(const char *name);

/* Whether file_write could begin. Leaves nothing behind. */
Status file_check(const char *path);

/* Whether writing to `output` would replace the file `other`. Neither need exist yet. */
bool file_replaces(const char *output, const char *other);

bool file_is_stream(const char *path, FILE *stream);

bool file_is_written_in_place(const char *path);

typedef struct {
  char text[512];
} Excerpt;

/* The first (SEEK_SET) or last (SEEK_END) bytes of the file that file_write would replace, with ?
 * for NUL. Empty if there is no such file. */
Excerpt file_read_excerpt(const char *path, int whence);

/* Renames the file to `backup`, the first unused name of the form PATH.SUFFIX-N. */
Status file_back_up(const char *path, const char *suffix, Path *backup);

/* Reports any failed write of text, unless the reader has closed the pipe, as `head` does. */
Status flush_standard_output(void);

#endif
