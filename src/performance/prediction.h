/* Predicts a product on ranks that need not exist, from its block list alone. */
#ifndef PERFORMANCE_PREDICTION_H
#define PERFORMANCE_PREDICTION_H

#include "minibem_network.h"
#include "plan/plan.h"

/* Returns every rank's matrix, or NULL if the pool fails. It sets the owners in `list`. */
LocalMatrix *create_all_matrices(BlockList *list, int rank_count, minibem_exchange exchange,
                                 Pool *pool);

/* Sets the run's product, exposed communication, efficiencies and traffic. `matrix_rate` is the
 * bytes of matrix that one core multiplies by one real vector in a second. */
Status predict_product(const LocalMatrix *matrices, Plan empty_plan, const minibem_network *network,
                       double matrix_rate, minibem_run *run);

#endif
