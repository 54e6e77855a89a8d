/* From timed messages between two ranks to the models of their link. */
#ifndef CALIBRATION_FIT_H
#define CALIBRATION_FIT_H

#include "minibem_network.h"

/* Seconds, for messages of rising size. The first size is so small that it costs no more than an
 * empty message. */
typedef struct {
  int count;
  double bytes[MINIBEM_MAX_SIZES];
  double round_trip[MINIBEM_MAX_SIZES];                       /* with an answer of the first size */
  double send[MINIBEM_MAX_SIZES], receive[MINIBEM_MAX_SIZES]; /* inside MPI */
  double gap;        /* between messages of the first size, in a long stream */
  double interrupts; /* the cores that they take, at both ends, while the largest message travels */
} Pings;

minibem_link fit_link(const Pings *pings);

#endif
