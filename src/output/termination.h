/* Clean termination on SIGTERM, SIGINT and SIGHUP. A monitor thread locks the termination mutex,
 * removes the temporary file, calls the callback, and ends the process with the same signal. */
#ifndef OUTPUT_TERMINATION_H
#define OUTPUT_TERMINATION_H

#include <stdbool.h>

/* A process that is not `is_writer` only delays its termination: a launcher sends SIGKILL to all
 * ranks as soon as one has ended. A signal that is ignored, as under nohup, stays ignored. */
void start_termination_monitor(bool is_writer);

/* Lock and unlock the mutex, which is recursive. Nothing between them may block indefinitely. */
void defer_termination(void);
void allow_termination(void);

/* Call these with the mutex locked. NULL clears the setting. */
void set_temporary_file(const char *path);
void set_termination_callback(void (*function)(void *context), void *context);

#endif
