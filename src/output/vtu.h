/* The solution on the surface, in VTK's XML format for unstructured grids. */
#ifndef OUTPUT_VTU_H
#define OUTPUT_VTU_H

#include "output/file.h"
#include "output/results.h"

/* Whether `path` can name the files of a sweep. */
Status vtu_check_series(const char *path);

/* For the `path` NAME.vtu, a sweep writes NAME_INDEX.vtu for each run, and NAME.pvd. */
Path vtu_get_member_path(const char *path, int index, int run_count);
Path vtu_get_series_path(const char *path);

/* Whether the file of run `index` exists, and was written for the same input. */
bool vtu_has_member(const char *path, const Results *results, int index);

/* Writes `path`, or in a sweep the file of run `index`. */
Status vtu_write(const char *path, const Results *results, int index);

/* Writes NAME.pvd, in which ParaView finds a sweep's files with the frequency as their time. */
Status vtu_write_series(const char *path, const Results *results);

#endif
