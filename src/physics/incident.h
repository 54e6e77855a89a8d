/* The pressure of a problem's sources, as it would be without any body. */
#ifndef PHYSICS_INCIDENT_H
#define PHYSICS_INCIDENT_H

#include "physics/discretization.h"

double complex evaluate_incident_field(const minibem_source *source, double wavenumber, Vec3 point);

/* Sets values[source] to what a space on the job's mesh takes of it. A source inside a body is
 * refused. */
Status test_incident_field(const Discretization *bem, const minibem_problem *problem,
                           const Space *space, double complex *values);

/* Sets q[source] to its unknowns in the job's trial space of P0 and P1 functions. */
Status project_incident_field(const Discretization *bem, const minibem_problem *problem,
                              double complex *q);

#endif
