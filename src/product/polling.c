/* --mode polling: like tasks.c, but no thread is set aside. All threads multiply, and the main
 * thread posts and tests the messages between its tasks. */
#include "product/modes.h"

#include <omp.h>

void multiply_with_polling(Product *product) {
#pragma omp parallel num_threads(product->thread_count)
  {
    bool is_main = omp_get_thread_num() == 0;
    while (!is_thread_surplus(product) && run_next_task(product)) {
      if (is_main)
        post_ready_stages(product);
      while (is_main && is_poll_due(&product->engine))
        test_messages(&product->engine);
    }
    if (is_main)
      run_communication_thread(product);
  }
}
