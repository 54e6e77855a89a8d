/* --mode nonblocking: the usual first attempt at overlap. Like polling.c, but each chunk is only
 * posted, and is not tested until a result is needed. */
#include "product/modes.h"

#include <omp.h>

void multiply_nonblocking(Product *product) {
#pragma omp parallel num_threads(product->thread_count)
  {
    bool is_main = omp_get_thread_num() == 0;
    while (!is_thread_surplus(product) && run_next_task(product))
      if (is_main)
        post_ready_stages(product);
    if (is_main)
      run_communication_thread(product);
  }
}
