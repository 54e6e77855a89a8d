/* How a failure travels up: a status as the return value, and a message beside it. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include "minibem.h"

typedef minibem_status Status;

enum { MESSAGE_SIZE = 1024 };

/* Sets the calling thread's message and returns `status`. The arguments may include the present
 * message, to put a file name before it. */
Status set_error(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
