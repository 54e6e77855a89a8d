/* Lets threads sleep until something has changed. A thread reads `epoch`, tests its condition, and
 * then waits with that epoch, so no signal in between is lost. */
#ifndef BASE_EVENT_COUNT_H
#define BASE_EVENT_COUNT_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  atomic_uint epoch, waiter_count;
} EventCount;

/* It may also return early. */
static inline void wait_for_event(EventCount *events, unsigned epoch) {
  events->waiter_count++;
  syscall(SYS_futex, &events->epoch, FUTEX_WAIT_PRIVATE, epoch, NULL, NULL, 0);
  events->waiter_count--;
}

static inline void signal_event(EventCount *events) {
  events->epoch++;
  if (events->waiter_count > 0)
    syscall(SYS_futex, &events->epoch, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

#endif
