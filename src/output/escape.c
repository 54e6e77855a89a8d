#include "output/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* The byte count of the UTF-8 character at `text`; 0 for a control character, U+FFFE or U+FFFF. */
static size_t get_printable_length(const char *text) {
  const unsigned char *c = (const unsigned char *)text;
  bool is_excluded = iscntrl(*c) || (c[0] == 0xc2 && c[1] < 0xa0) ||
                     (c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe);
  return is_excluded ? 0 : get_utf8_length((Text){text, strnlen(text, 4)});
}

void print_escaped(FILE *stream, const char *text) {
  for (const char *next = text; *next;) {
    size_t length = get_printable_length(next);
    if (length)
      next += fwrite(next, length, 1, stream) ? length : 1;
    else
      fprintf(stream, "\\x%02x", (unsigned char)*next++);
  }
}

void print_markup(FILE *stream, const char *text) {
  while (*text) {
    size_t length = get_printable_length(text);
    if (strchr("<>&\"", *text))
      fprintf(stream, "&#%d;", *text);
    else
      fwrite(length ? text : " ", length ? length : 1, 1, stream);
    text += length ? length : 1;
  }
}
