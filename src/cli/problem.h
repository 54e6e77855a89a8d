/* From options to a problem. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "cli/options.h"

/* Its kind and media, under one plane wave. `values` are a command's options, or a report's. */
minibem_problem problem_outline(const json_t *values);

/* Collective. All but the conditions on groups, which need the mesh. */
Status problem_from(Options *options, minibem_problem *problem);

/* Loads the mesh that the option `values` name. */
Status load_mesh(MPI_Comm comm, const json_t *values, minibem_mesh **mesh);

/* Sets the problem's `velocity` and `admittance`. They come from a command's options, or a
 * report's. A name or a tag overrides `all`; two of them must agree where their groups overlap. */
Status conditions_from(const json_t *values, const minibem_mesh_info *mesh,
                       minibem_problem *problem, Pool *pool);

#endif
