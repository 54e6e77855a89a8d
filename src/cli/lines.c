#include "cli/lines.h"

#include "base/types.h"
#include "cli/world.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK_SIZE = 1 << 16, MAX_FILE_SIZE = 1 << 30 };

static Status read_file(const char *path, Pool *pool, char **text, size_t *size) {
  FILE *stream = fopen(path, "r");
  if (!stream)
    return set_error(MINIBEM_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  Status status = MINIBEM_OK;
  for (size_t count = CHUNK_SIZE; count == CHUNK_SIZE && !status; *size += count) {
    *text = pool_reserve(pool, *text, *size + CHUNK_SIZE + 1, 1);
    count = *text ? fread(*text + *size, 1, CHUNK_SIZE, stream) : 0;
    if (ferror(stream))
      status = set_error(MINIBEM_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    else if (*text && memchr(*text + *size, '\0', count))
      status = set_error(MINIBEM_BAD_INPUT, "%s is binary or UTF-16; save it as UTF-8 text", path);
    else if (*size > MAX_FILE_SIZE)
      status = set_error(MINIBEM_BAD_INPUT, "%s is larger than the limit of 1 GiB", path);
  }
  fclose(stream);
  return status ? status : pool_status(pool);
}

bool is_stream(const char *path) {
  struct stat info;
  return !stat(path, &info) && !S_ISREG(info.st_mode);
}

static Status read_text(const char *path, Pool *pool, char **text) {
  size_t size = 0;
  bool is_broadcast = is_stream(path), is_reader = is_root_rank() || !is_broadcast;
  Status status = is_reader ? read_file(path, pool, text, &size) : MINIBEM_OK;
  status = check_consistency(status, is_broadcast, "the type of an input file");
  if (status || !is_broadcast)
    return status;
  broadcast_from_root(&size, sizeof size);
  *text = pool_reserve(pool, *text, size + 1, 1);
  status = synchronize_world(pool_status(pool));
  if (!status)
    broadcast_from_root(*text, size);
  return status;
}

/* Returns the byte count of the whitespace character at `text`, or 0. */
static size_t get_space_length(const char *text) {
  /* No-break space, zero-width space and byte-order mark. */
  static const char *const spaces[] = {"\u00a0", "\u200b", "\ufeff"};
  for (size_t i = 0; !isascii(*text) && i < LENGTH(spaces); i++)
    if (!strncmp(text, spaces[i], strlen(spaces[i])))
      return strlen(spaces[i]);
  return isspace(*text) ? 1 : 0;
}

static char *trim_whitespace(char *text) {
  while (get_space_length(text))
    text += get_space_length(text);
  char *end = text;
  for (char *next = text; *next;) {
    size_t length = get_space_length(next);
    next += MAX(length, 1);
    end = length ? end : next;
  }
  *end = '\0';
  return text;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

char *strip_quotes(char *text) {
  text = trim_whitespace(text);
  size_t length = strlen(text);
  if (length < 2 || !is_quote(text[0]) || text[length - 1] != text[0])
    return text;
  text[length - 1] = '\0';
  return text + 1;
}

/* A spreadsheet's #N/A, #DIV/0!, #NAME? or ####, before a delimiter, is a missing value. */
static bool is_error_cell(const char *text) {
  size_t length = strspn(text, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0"), mark_count = strspn(text, "#");
  return !strncmp(text, "#N/A", 4) || (length > 3 && text[length] && strchr("!?", text[length])) ||
         (mark_count > 2 && text[mark_count] && strchr(",;", text[mark_count]));
}

char *find_comment(char *line, const char *marks) {
  char *next = line;
  for (; *next; next++) {
    bool starts_word = next == line || isspace(next[-1]);
    char *closing = is_quote(*next) && (starts_word || strchr("=,;", next[-1]))
                        ? strchr(next + 1, *next)
                        : NULL;
    if (closing)
      next = closing;
    else if (starts_word && strchr(marks, *next) && !is_error_cell(next))
      break;
  }
  return next;
}

Status read_lines(const char *path, Pool *pool, LineHandler *handler, void *context) {
  char *rest = NULL;
  Status status = read_text(path, pool, &rest);
  for (int number = 1; !status && rest && *rest; number++) {
    char *line = rest, *end = line + strcspn(line, "\r\n");
    rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    if ((status = handler(context, trim_whitespace(line), number)))
      set_error(status, "%s:%d: %s", path, number, minibem_message());
  }
  return status;
}
