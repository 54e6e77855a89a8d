/* What can be computed about a matrix without assembling it: its size, and its product's time. */
#ifndef DRIVER_ESTIMATE_H
#define DRIVER_ESTIMATE_H

#include "minibem_network.h"
#include "physics/discretization.h"

/* Lists the blocks, however many bytes they take, and sets the run's sizes. Not collective. */
Status estimate_matrix_size(const Discretization *bem, BlockList *list, minibem_run *run,
                            Pool *pool);

/* The bytes that a rank needs beside the matrix, with so many whole vectors. Not collective. */
double estimate_other_bytes(const Discretization *bem, double vector_count);

/* Likewise for a solve whose Krylov basis reaches `iteration_count` vectors. */
double estimate_solve_bytes(const Discretization *bem, int vector_count, minibem_exchange exchange,
                            int iteration_count);

/* With a calibration, makes the choices that `strategy` leaves open by predicting each. */
Status tune_strategy(const Discretization *bem, int vector_count, minibem_strategy *strategy);

/* See minibem_predict. `predicted` may be `timed`. Not collective. */
Status predict_runs(const Discretization *timed, const Discretization *predicted,
                    const minibem_timing *timing, const minibem_questions *questions,
                    minibem_run *runs);

#endif
