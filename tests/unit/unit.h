/* cmocka, with what it needs included first, and comparisons that a NaN fails. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_at_most(value, limit)                                                               \
  do {                                                                                             \
    double measured = (value), allowed = (limit);                                                  \
    if (!(measured <= allowed))                                                                    \
      fail_msg("%s is %g, above %g", #value, measured, allowed);                                   \
  } while (0)

#define assert_near(value, expected, relative_error)                                               \
  assert_at_most(fabs((value) - (expected)), fabs((double)(expected)) * (relative_error))

#define assert_ok(status)                                                                          \
  do {                                                                                             \
    if ((status) != MINIBEM_OK)                                                                    \
      fail_msg("%s: %s", #status, minibem_message());                                              \
  } while (0)

#endif
