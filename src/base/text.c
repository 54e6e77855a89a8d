#include "base/text.h"

#include "base/types.h"

#include <string.h>

size_t get_utf8_length(Text text) {
  const unsigned char *c = (const unsigned char *)text.start;
  size_t length = *c < 0xc2 || *c > 0xf4 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
  if (!length || length > text.length)
    return *c < 0x80;
  uint32_t code = *c & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if (c[i] >> 6 != 2)
      return 0;
    code = code << 6 | (c[i] & 0x3fU);
  }
  bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

char *convert_to_utf8(Text text, Pool *pool) {
  char *result = pool_alloc(pool, 2 * text.length + 1, 1), *out = result;
  for (size_t i = 0; result && i < text.length;) {
    unsigned char byte = text.start[i];
    size_t length = get_utf8_length((Text){text.start + i, text.length - i});
    if (length)
      out = mempcpy(out, byte < ' ' ? " " : text.start + i, length);
    else
      out = mempcpy(out, (unsigned char[]){0xc0 | byte >> 6, 0x80 | (byte & 0x3f)}, 2);
    i += MAX(length, 1);
  }
  return result;
}
