/* What a caller may ask for. Each returns MINIBEM_OK or MINIBEM_BAD_INPUT. */
#ifndef API_ARGUMENTS_H
#define API_ARGUMENTS_H

#include "base/status.h"
#include "minibem_network.h"

Status check_settings(const minibem_settings *settings);
Status check_device(const minibem_settings *settings, minibem_strategy strategy);
Status check_problem(const minibem_problem *problem, const minibem_mesh *mesh);
Status check_wavenumber(double wavenumber);
Status check_benchmark(const minibem_benchmark *benchmark);
Status check_prediction(const minibem_settings *settings, const minibem_timing *timing,
                        const minibem_questions *questions);

#endif
