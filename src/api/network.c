#include "calibration/calibration.h"
#include "calibration/probe.h"

minibem_status minibem_packing_time(MPI_Comm comm, minibem_packing_times *times) {
  ParallelContext context;
  Status status = create_context(&context, comm);
  if (status)
    return status;
  status = measure_packing(&context, times);
  free_context(&context);
  return status;
}

minibem_status minibem_calibrate(MPI_Comm comm, minibem_calibration *calibration) {
  *calibration = (minibem_calibration){0};
  ParallelContext context;
  Status status = create_context(&context, comm);
  if (status)
    return status;
  status = context.rank_count > 1
               ? measure_calibration(&context, calibration)
               : set_error(MINIBEM_BAD_INPUT, "a calibration needs at least 2 ranks, not 1; start "
                                              "it with mpirun or srun, in the layout of your runs");
  free_context(&context);
  return status;
}
