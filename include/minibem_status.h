/* Status codes and error messages. minibem.h includes this file. */
#ifndef MINIBEM_STATUS_H
#define MINIBEM_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  MINIBEM_OK = 0,
  MINIBEM_INVALID = 1,     /* the run finished, but its result failed a check */
  MINIBEM_BAD_INPUT = 2,   /* the caller must change something */
  MINIBEM_NO_RESOURCES = 3 /* the machine cannot do it */
} minibem_status;

/* The cause of the calling thread's last status other than MINIBEM_OK. */
const char *minibem_message(void);

#ifdef __cplusplus
}
#endif

#endif
