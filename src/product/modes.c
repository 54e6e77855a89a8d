#include "product/modes.h"

const Mode modes[] = {
    [MINIBEM_SERIALIZED] = {multiply_serialized, {.overlaps = false}},
    [MINIBEM_TASKS] = {multiply_with_tasks,
                       {.overlaps = true, .progresses = true, .dedicates_thread = true}},
    [MINIBEM_POLLING] = {multiply_with_polling, {.overlaps = true, .progresses = true}},
    [MINIBEM_NONBLOCKING] = {multiply_nonblocking, {.overlaps = true}},
    [MINIBEM_REFERENCE] = {multiply_serialized, {.overlaps = false}}, /* with its own storage */
};

const int mode_count = LENGTH(modes);
