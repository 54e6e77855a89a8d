#include "output/calibration.h"

#include "output/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *const model_names[] = {"Hockney", "LogGP", "PLogP"};

static void print_link(const char *where, const minibem_link *link) {
  printf("\nThe link %s\n", where);
  printf("Hockney   latency %.3g us, bandwidth %.4g MB/s\n", 1e6 * link->hockney.latency,
         1e-6 * link->hockney.bandwidth);
  printf("LogGP     L %.3g us, o %.3g us, g %.3g us, G %.3g ns a byte\n", 1e6 * link->loggp.latency,
         1e6 * link->loggp.overhead, 1e6 * link->loggp.gap, 1e9 * link->loggp.gap_per_byte);
  printf("PLogP     L %.3g us; interrupts take %.0f%% of a core while the link is busy\n%18s %12s "
         "%12s %12s\n",
         1e6 * link->plogp.latency, 100 * link->plogp.interrupts, "Bytes", "g (us)", "o_s (us)",
         "o_r (us)");
  for (int i = (link->plogp.count - 1) % 3; i < link->plogp.count; i += 3)
    printf("%18.0f %12.2f %12.2f %12.2f\n", link->plogp.bytes[i], 1e6 * link->plogp.gap[i],
           1e6 * link->plogp.send_overhead[i], 1e6 * link->plogp.receive_overhead[i]);
}

static void print_collectives(const minibem_calibration *calibration) {
  printf("\nAllreduce, measured and predicted (us)\n%-18s %9s %12s", "Algorithm", "Bytes",
         "Measured");
  for (int model = 0; model < MINIBEM_MODELS; model++)
    printf(" %12s", model_names[model]);
  for (int i = 0; i < calibration->collective_count; i++) {
    const minibem_collective *sum = &calibration->collectives[i];
    printf("\n%-18s %9" PRId64 " %12.1f", algorithm_names[sum->algorithm], sum->bytes,
           1e6 * sum->measured);
    for (int model = 0; model < MINIBEM_MODELS; model++)
      printf(" %12.1f", 1e6 * sum->predicted[model]);
  }
  if (!isnan(calibration->median_error[0])) {
    printf("\nMedian error from %3d KiB on %12s", MINIBEM_LARGE_SUM >> 10, "");
    for (int model = 0; model < MINIBEM_MODELS; model++)
      printf(" %11.1f%%", 100 * calibration->median_error[model]);
  }
  putchar('\n');
}

void packing_print(const minibem_packing_times *times) {
  printf("\nPassing on %" PRId64 " KiB in scattered blocks (us)\n%-32s", times->bytes >> 10,
         "Bytes in a block");
  for (int i = 0; i < MINIBEM_BLOCK_LENGTHS; i++)
    printf("%12" PRId64, times->blocks[i].bytes);
  printf("%12s\n%-32s", "contiguous", "Indexed datatype");
  for (int i = 0; i < MINIBEM_BLOCK_LENGTHS; i++)
    printf(" %11.1f", 1e6 * times->blocks[i].datatype);
  printf(" %11.1f\n%-32s", 1e6 * times->contiguous, "Packed by threads");
  for (int i = 0; i < MINIBEM_BLOCK_LENGTHS; i++)
    printf(" %11.1f", 1e6 * times->blocks[i].threads);
  printf(" %11.1f\n", 1e6 * times->contiguous);
}

void calibration_print(const minibem_calibration *calibration, const minibem_layout *layout) {
  const minibem_network *network = &calibration->network;
  printf("minibem %s calibrate\nLayout    %d ranks on %d node%s\n", MINIBEM_VERSION, layout->ranks,
         layout->nodes, layout->nodes == 1 ? "" : "s");
  printf("Memory    a rank reads %.3g GB/s, and a thread adds %.3g GB/s\n",
         1e-9 * network->read_rate, 1e-9 * network->sum_rate);
  print_link(layout->nodes > 1 ? "between nodes" : "within a node", &network->link);
  if (network->node_ranks > 1)
    print_link("within a node", &network->within);
  packing_print(&calibration->packing);
  print_collectives(calibration);
  if (network->invalid)
    printf("INVALID: Hockney's model, which predictions use, misses by %.0f%%; the limit is %d%%\n",
           100 * calibration->median_error[MINIBEM_HOCKNEY], MINIBEM_MAX_ERROR_PERCENT);
  else
    puts("VALID");
}
