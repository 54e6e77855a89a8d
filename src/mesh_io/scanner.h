/* Reads words and numbers from a buffer of text, of binary fields, or of both. The buffer need not
 * end in a NUL. In text, a word that begins with # starts a comment, and case does not matter.
 *
 * Failure is sticky: the first one sets `status` and the message, and every later read gives 0 or
 * an empty word. Loops must therefore test `status`. */
#ifndef MESH_IO_SCANNER_H
#define MESH_IO_SCANNER_H

#include "base/status.h"
#include "base/text.h"
#include "base/vec3.h"

/* Arguments for "%.*s" that keep a message short. */
#define QUOTED(text) (int)MIN((text).length, 40), (text).start

typedef struct {
  const char *start, *at, *end;
  bool binary; /* numbers are fields of bytes, not words */
  bool big_endian;
  Status status;
  int max_digits;           /* significant digits of the most precise real number so far */
  int64_t rounded_majority; /* the nonzero numbers that look rounded, minus those that do not */
} Scanner;

/* How a number is stored in a binary file. */
typedef enum { INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, FLOAT32, FLOAT64 } Field;

/* Skips a UTF-8 byte-order mark. */
Scanner create_scanner(Text text);

/* Fails with MINIBEM_BAD_INPUT. The message gets the line, or the byte, before it. */
void scan_fail(Scanner *scanner, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* If `status` is an error, fails with it and prepends the position to the current message. */
void scan_check(Scanner *scanner, Status status);

/* Fails because `found` was read instead of `expected`. An empty word is the end of the file. */
void scan_unexpected(Scanner *scanner, const char *expected, Text found);

bool text_equals(Text text, const char *word);

/* The next word, on whichever line; empty at the end of the buffer. */
Text scan_word(Scanner *scanner);

/* Consumes the next word if it is `word`. */
bool scan_accept(Scanner *scanner, const char *word);
void scan_expect(Scanner *scanner, const char *word);

/* Whether another word follows on this line. */
bool scan_line_continues(Scanner *scanner);

/* The rest of the line, without blanks around it. The line's end is not consumed. */
Text scan_rest_of_line(Scanner *scanner);

/* Moves to the next line, where binary fields begin. */
void scan_begin_binary(Scanner *scanner);

void scan_skip_bytes(Scanner *scanner, size_t count);

int64_t scan_parse_integer(Scanner *scanner, Text word);
int64_t scan_integer(Scanner *scanner, Field field);

/* Refuses what is not finite. */
double scan_real(Scanner *scanner, Field field);
Vec3 scan_point(Scanner *scanner, Field field);

/* Skips numbers of any value. */
void scan_skip(Scanner *scanner, Field field, int64_t count);

/* Returns `count`, or fails if the rest of the buffer is too short for that many items of at
 * least `bytes` each. */
int64_t scan_check_count(Scanner *scanner, int64_t count, size_t bytes, const char *item_name);

#endif
