/* A calibration: for each allreduce algorithm, the measured times beside each model's. */
#include "output/calibration.h"
#include "output/chart.h"
#include "output/names.h"
#include "output/plot_parts.h"

#include <string.h>

void plot_network(Page *page, const json_t *report) {
  for (minibem_algorithm a = MINIBEM_LIBRARY; a <= MINIBEM_RABENSEIFNER; a++) {
    Series lines[1 + MINIBEM_MODELS] = {{.name = "measured"}};
    const json_t *sum = NULL;
    size_t i = 0;
    json_array_foreach(json_at(report, "collectives"), i, sum) {
      if (strcmp(string_at(sum, "algorithm"), algorithm_names[a]) != 0)
        continue;
      double kibibytes = number_at(sum, "bytes") / 1024;
      series_add(page, lines, kibibytes, 1e3 * number_at(sum, "measured"));
      for (int model = 0; model < MINIBEM_MODELS; model++) {
        lines[1 + model].name = page_format(page, "predicted by %s", model_names[model]);
        lines[1 + model].dashed = model == MINIBEM_LOGGP; /* it often lies on Hockney's */
        series_add(page, &lines[1 + model], kibibytes,
                   1e3 * number_at(json_at(sum, "predicted"), model_keys[model]));
      }
    }
    Chart chart = {
        .kind = "collective",
        .width = 470,
        .x = {.title = "KiB", .base = 4},
        .y = {.title = page_format(page, "Allreduce, %s: ms", algorithm_names[a]), .base = 10}};
    chart_draw(page, chart, lines, 1 + MINIBEM_MODELS);
  }
}
