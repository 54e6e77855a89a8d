#include "output/page.h"

#include "output/escape.h"

#include <math.h>

/* A page of plots is recognized by the start of its title, which follows. */
static const char HEAD[] = "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
                           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n";

static const char STYLE[] =
    "\n<style>\n"
    "body { font: 15px/1.5 sans-serif; color: #222; background: #fff; max-width: 960px;\n"
    "  margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6em; line-height: 1.25 }\n"
    "h2 { margin: 2em 0 .3em; padding-top: 1em; border-top: 1px solid #ccc; font-size: 1.25em }\n"
    "p { margin: .3em 0; color: #555; font-size: 14px }\n"
    ".conclusion { color: #222; padding-left: .8em; border-left: 3px solid " BLUE " }\n"
    ".incomplete { color: " VERMILION " }\n"
    "svg { max-width: 100%; height: auto; margin-top: 1em; vertical-align: top }\n"
    "table { display: block; overflow-x: auto; margin: 1em 0; border-collapse: collapse;\n"
    "  font-size: 13px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 0 .8em; line-height: 1.9; text-align: right }\n"
    "tr:first-child { border-bottom: 1px solid #888 }\n"
    "tr > :first-child { text-align: left; padding-left: 0; white-space: pre }\n"
    ".efficiency td + td { min-width: 7em; border: solid #fff; border-width: 0 0 3px 12px;\n"
    "  background: linear-gradient(to right, #bfe0f5 var(--share), #fbdca0 0) }\n"
    "</style>\n";

void page_begin(Page *page, const char *title) {
  fputs(HEAD, page->file);
  page_element(page, "title", "", page_format(page, "minibem: %s", title));
  fputs(STYLE, page->file);
  page_element(page, "h1", "", title);
}

void page_element(Page *page, const char *tag, const char *attributes, const char *text) {
  fprintf(page->file, "<%s%s%s>", tag, *attributes ? " " : "", attributes);
  print_markup(page->file, text);
  fprintf(page->file, "</%s>", tag);
}

void page_number_cell(Page *page, const char *format, double value) {
  page_element(page, "td", "", isfinite(value) ? page_format(page, format, value) : "");
}

void page_label(Page *page, double x, double y, const char *attributes, const char *text) {
  char placed[128];
  snprintf(placed, sizeof placed, "x='%.1f' y='%.1f' dy='.35em' %s", x, y, attributes);
  page_element(page, "text", placed, text);
  fputc('\n', page->file);
}

void page_figure(Page *page, const char *kind, double width, double height, const char *title) {
  fprintf(page->file,
          "<svg xmlns='http://www.w3.org/2000/svg' class='%s' width='%g' height='%g'"
          " viewBox='0 0 %g %g' font-family='sans-serif' font-size='12' fill='#222'>\n"
          "<rect width='100%%' height='100%%' fill='#fff'/>\n",
          kind, width, height, width, height);
  page_label(page, 8, 16, "font-size='14' font-weight='bold'", title);
}
