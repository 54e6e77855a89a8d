#include "calibration/fit.h"

#include "base/quantile.h"

#include <math.h>

/* The bandwidth comes from this many of the largest sizes. */
enum { LARGE_SIZES = 5 };

/* The median of the slopes between all pairs of points (Theil and Sen), so that one disturbed
 * measurement does not matter. */
static double fit_seconds_per_byte(const Pings *pings) {
  double slopes[LARGE_SIZES * LARGE_SIZES];
  int count = 0;
  int last = pings->count - 1;
  for (int a = MAX(0, pings->count - LARGE_SIZES); a < last; a++)
    for (int b = a + 1; b <= last; b++)
      slopes[count++] =
          (pings->round_trip[b] - pings->round_trip[a]) / (pings->bytes[b] - pings->bytes[a]);
  double slope = compute_quantile(slopes, count, 0.5);
  return slope > 0 ? slope : pings->round_trip[last] / pings->bytes[last];
}

/* PLogP's round trip is 2 L + g(m) + g(0), as in the method of Kielmann, Bal and Verstoep. */
minibem_link fit_link(const Pings *pings) {
  double one_way = pings->round_trip[0] / 2;
  double per_byte = fit_seconds_per_byte(pings);
  double gap = fmin(pings->gap, one_way);
  double overhead = fmin(pings->send[0] + pings->receive[0], one_way) / 2;
  minibem_link link = {{one_way, 1 / per_byte},
                       {one_way - 2 * overhead, overhead, gap, per_byte},
                       {one_way - gap, pings->interrupts, .count = pings->count}};
  for (int i = 0; i < pings->count; i++) {
    link.plogp.bytes[i] = pings->bytes[i];
    link.plogp.gap[i] = gap + fmax(0, pings->round_trip[i] - pings->round_trip[0]);
    link.plogp.send_overhead[i] = pings->send[i];
    link.plogp.receive_overhead[i] = pings->receive[i];
  }
  return link;
}
