#ifndef OUTPUT_ESCAPE_H
#define OUTPUT_ESCAPE_H

#include <stdio.h>

/* Prints text that came from a user. Control characters, which could drive a terminal, and bytes
 * that are not UTF-8 appear as \xNN. */
void print_escaped(FILE *stream, const char *text);

/* Prints text for the content or a double-quoted attribute of an XML or HTML element. What XML
 * cannot hold, such as a control character, becomes a blank. */
void print_markup(FILE *stream, const char *text);

#endif
