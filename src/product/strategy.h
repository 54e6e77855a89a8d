/* The rules behind `auto`, which docs/network.md states in words. Nothing here is collective. */
#ifndef PRODUCT_STRATEGY_H
#define PRODUCT_STRATEGY_H

#include "plan/plan.h"

/* Makes the other choices that are left open. The exchange must have been chosen. */
minibem_strategy choose_strategy(minibem_strategy requested, const BlockList *list,
                                 int vector_count, ProcessLayout layout);

/* The argument of build_plan, for a rank with the layout's threads and so many cores. */
Plan create_empty_plan(minibem_strategy strategy, const BlockList *list, int vector_count,
                       ProcessLayout layout, double core_count);

#endif
