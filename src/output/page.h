/* Markup that every figure needs. */
#ifndef OUTPUT_PAGE_H
#define OUTPUT_PAGE_H

#include "base/pool.h"
#include "output/json.h"

typedef struct {
  FILE *file;
  Pool pool; /* labels and points; what cannot be allocated is left out, and reported at the end */
} Page;

/* Okabe and Ito's palette, which stays distinct under every kind of colour blindness. */
#define BLUE "#0072b2"
#define ORANGE "#e69f00"
#define GREEN "#009e73"
#define PURPLE "#cc79a7"
#define SKY "#56b4e9"
#define VERMILION "#d55e00"

void page_begin(Page *page, const char *title);

/* Text that lasts as long as the page. It is empty if memory has run out. */
#define page_format(page, ...) or_empty(pool_printf(&(page)->pool, __VA_ARGS__))
static inline const char *or_empty(const char *text) { return text ? text : ""; }

/* Writes <tag attributes>text</tag>, and so does page_label for SVG. Text from a report reaches
 * the page through these two alone, because they escape it. */
void page_element(Page *page, const char *tag, const char *attributes, const char *text);
void page_label(Page *page, double x, double y, const char *attributes, const char *text);

/* A table cell, which is empty unless `value` is finite. */
void page_number_cell(Page *page, const char *format, double value);

/* Opens an <svg> that needs nothing from the page around it. */
void page_figure(Page *page, const char *kind, double width, double height, const char *title);

#endif
