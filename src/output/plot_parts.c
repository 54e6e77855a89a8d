#include "output/plot_parts.h"

const char *append_value(Page *page, const char *list, const char *before, const json_t *object,
                         const char *path, const char *after) {
  double number = number_at(object, path);
  const char *value = number > 0 ? page_format(page, "%.*g", number < 1e3 ? 4 : 12, number)
                                 : string_at(object, path);
  if (!*value)
    return list;
  return page_format(page, "%s%s%s%s%s", list, *list ? ", " : "", before, value, after);
}

const char *plot_describe(Page *page, const json_t *report, const json_t *run) {
  const char *text = append_value(page, "", "", report, "command", "");
  text = append_value(page, text, "", report, "options.mesh", "");
  text = append_value(page, text, "", run, "unknowns", " unknowns");
  text = append_value(page, text, "", run, "matrix", " matrix");
  return append_value(page, text, "k = ", run, "wavenumber", "");
}
