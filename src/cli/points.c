#include "cli/points.h"

#include "cli/fields.h"
#include "cli/lines.h"
#include "cli/point_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char HEADER_ADVICE[] = "add a header that names every column, such as 'id x y z'";

/* Whether a column of a list without a header could be an index. */
typedef struct {
  double previous;
  bool is_unordered; /* it does not consist of increasing integers */
  bool has_gaps;
} IndexColumn;

typedef struct {
  Points *points;
  Pool *pool;
  PointHeader header;
  int64_t row_count, declared_count; /* the latter is -1 if the file has none */
  /* From the first row: */
  bool uses_header_columns; /* otherwise the coordinates are a run of adjacent numbers */
  bool has_leading_label;
  int number_count; /* in that run, or else in the row */
  /* Of runs of four numbers: */
  IndexColumn first, last;
  bool has_integer_coordinate;
} PointReader;

static bool is_integer(const Field *field) {
  return field->type == FIELD_NUMBER && !field->text[strspn(field->text, "0123456789")];
}

/* A title may contain numbers, but a row with a missing or malformed coordinate is no title. */
static bool has_data_fields(const Row *row, bool is_words) {
  int value_count = 0, text_count = 0, gap_count = 0, adjacent_count = 0;
  for (int i = 0; i < row->count; i++) {
    FieldType type = row->fields[i].type;
    value_count += type >= FIELD_MALFORMED;
    text_count += type == FIELD_TEXT;
    gap_count += type == FIELD_EMPTY && value_count + text_count > 0;
    adjacent_count += i > 0 && type >= FIELD_MISSING && row->fields[i - 1].type >= FIELD_MISSING;
  }
  if (is_words)
    return adjacent_count || value_count > text_count;
  return row->count >= 3 && value_count > 0 && value_count + gap_count > 1;
}

static bool is_data_line(const char *line) {
  for (int set = 0; set < SEPARATOR_SET_COUNT; set++) {
    Row row;
    split_fields(line, separator_sets[set], &row);
    if (has_data_fields(&row, set == SEPARATOR_SET_COUNT - 1))
      return true;
  }
  return false;
}

/* ---- Rows ---- */

/* Joins the words of a label, and rejects a unit or a spreadsheet's summary row. */
static Status merge_labels(Row *row) {
  int count = 0;
  for (int i = 0; i < row->count; i++) {
    const Field *field = &row->fields[i];
    bool is_text = field->type == FIELD_TEXT;
    if (is_text && (is_unsupported_unit(field->text, strlen(field->text)) ||
                    (i == row->count - 1 && !strcasecmp(field->text, "in"))))
      return check_heading(field->text);
    if (is_listed(field->text, strcspn(field->text, ":"), "total totals sum mean average"))
      return set_error(MINIBEM_BAD_INPUT, "a summary row is not a point; delete or relabel it");
    if (row->is_delimited || !is_text || !count || row->fields[count - 1].type != FIELD_TEXT)
      row->fields[count++] = *field;
  }
  row->count = count;
  return MINIBEM_OK;
}

static void update_index_column(IndexColumn *column, const Field *field, bool is_first_row) {
  column->is_unordered |= !is_integer(field) || (!is_first_row && field->value <= column->previous);
  column->has_gaps |= !is_first_row && field->value != column->previous + 1;
  column->previous = field->value;
}

/* The first of four numbers is an index if it counts up by one and the last does not, or if it
 * increases and no coordinate is written as an integer. */
static Status check_index(PointReader *reader, const Field fields[4]) {
  update_index_column(&reader->first, &fields[0], !reader->row_count);
  update_index_column(&reader->last, &fields[3], !reader->row_count);
  for (int i = 1; i < 4; i++)
    reader->has_integer_coordinate |= is_integer(&fields[i]);
  if (!reader->first.is_unordered && !(reader->first.has_gaps && reader->has_integer_coordinate))
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT, "'%s' is not clearly an index before X, Y and Z; %s",
                   fields[0].text, HEADER_ADVICE);
}

/* Finds the row's only run of three or more numbers. A malformed or missing value next to it
 * could be a coordinate, and is an error. */
static Status find_number_run(const Row *row, int *start, int *length) {
  int run_count = 0;
  for (int i = 0, first = 0; i <= row->count; i++) {
    if (i < row->count && row->fields[i].type > FIELD_TEXT)
      continue;
    if (i - first >= 3) {
      *start = first;
      *length = i - first;
      run_count++;
    }
    first = i + 1;
  }
  if (run_count != 1)
    return set_error(MINIBEM_BAD_INPUT, "expected three adjacent numbers X, Y and Z");
  Status status = MINIBEM_OK;
  for (int i = *start; i < *start + *length && !status; i++)
    if (row->fields[i].type != FIELD_NUMBER)
      status = parse_coordinate(row->fields[i].text, &(double){0});
  return status;
}

static Status infer_columns(PointReader *reader, const Row *row, int columns[3]) {
  const PointHeader *header = &reader->header;
  if (header->is_permuted && header->column_count > 3)
    return set_error(MINIBEM_BAD_INPUT, "the header has %d columns, but the row has %d",
                     header->column_count, row->count);
  int start = 0, length = 0;
  Status status = find_number_run(row, &start, &length);
  if (status)
    return status;
  for (int axis = 0; axis < 3; axis++)
    columns[axis] = start + length - 3 + (header->is_permuted ? header->order[axis] : axis);
  if (!reader->row_count) {
    reader->number_count = length;
    reader->has_leading_label = start > 0 && row->fields[start - 1].type == FIELD_TEXT;
  }
  if (length > 4 || length != reader->number_count)
    return set_error(MINIBEM_BAD_INPUT,
                     "expected %d numbers, found %d; write decimal points, or %s",
                     length > 4 ? 3 : reader->number_count, length, HEADER_ADVICE);
  if (reader->row_count == 1 && reader->has_leading_label && !start)
    return set_error(MINIBEM_BAD_INPUT, "the previous row is either a title or a labelled point; "
                                        "start a title with '#', or label every point");
  return length == 4 ? check_index(reader, &row->fields[start]) : MINIBEM_OK;
}

/* Between whitespace a missing field shifts the later ones, so only a label may be omitted. */
static Status get_header_columns(PointReader *reader, const Row *row, int columns[3]) {
  const PointHeader *header = &reader->header;
  memcpy(columns, header->columns, sizeof header->columns);
  if (!reader->row_count)
    reader->number_count = row->number_count;
  bool is_shifted = !row->is_delimited && row->count < header->column_count &&
                    row->number_count != reader->number_count;
  if (is_shifted || row->count > header->column_count ||
      row->count <= MAX(columns[0], MAX(columns[1], columns[2])))
    return set_error(MINIBEM_BAD_INPUT, "the header has %d columns, but the row has %d",
                     header->column_count, row->count);
  return MINIBEM_OK;
}

static Status read_row(PointReader *reader, const char *line, Row *row) {
  const PointHeader *header = &reader->header;
  if (row->count == MAX_FIELD_COUNT)
    return set_error(MINIBEM_BAD_INPUT, "a row has at most %d columns", MAX_FIELD_COUNT - 1);
  Status status = merge_labels(row);
  if (!status && !row->is_delimited && row->count < header->column_count && strstr(line, "\t\t"))
    status = set_error(MINIBEM_BAD_INPUT, "a field between tabs is empty");
  if (!reader->row_count)
    reader->uses_header_columns = row->count == header->column_count ||
                                  (header->is_delimited && row->count < header->column_count);
  int columns[3] = {0};
  if (!status)
    status = reader->uses_header_columns ? get_header_columns(reader, row, columns)
                                         : infer_columns(reader, row, columns);
  double xyz[3] = {0};
  for (int axis = 0; axis < 3 && !status; axis++)
    status = parse_coordinate(row->fields[columns[axis]].text, &xyz[axis]);
  reader->row_count++;
  POOL_APPEND(reader->pool, reader->points->positions, reader->points->count, vec3_from(xyz));
  return status ? set_error(status, "'%.80s': %s", line, minibem_message())
                : pool_status(reader->pool);
}

/* ---- Lines ---- */

/* Below the first point, only a header matters, and it cannot change the columns. */
static Status read_heading(PointReader *reader, const char *text, bool is_comment) {
  PointHeader header, *current = &reader->header;
  bool is_header = find_header(text, &header);
  Status status = is_header || !reader->row_count ? check_heading(text) : MINIBEM_OK;
  if (status || !is_header)
    return status;
  bool is_reordered =
      header.is_permuted != current->is_permuted ||
      (header.is_permuted && memcmp(header.order, current->order, sizeof header.order) != 0);
  if (is_reordered && (current->column_count || reader->row_count))
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' contradicts the earlier order of columns", text);
  header.is_delimited &= !is_comment;
  if (!reader->row_count && (!is_comment || !current->column_count))
    *current = header;
  return MINIBEM_OK;
}

/* `line` has no comment, and is not empty. */
static Status read_content(PointReader *reader, const char *line) {
  Row row;
  split_row(line, &row);
  if (row.number_count >= 3)
    return read_row(reader, line, &row);
  if (!reader->row_count && reader->declared_count < 0 && row.count == 1 &&
      is_integer(row.fields)) {
    reader->declared_count = strtoll(row.fields->text, NULL, 10);
    return MINIBEM_OK;
  }
  /* Below a header with a label column, a line with one field is a row that lacks coordinates. */
  size_t length = strcspn(line, ",;");
  bool is_label = reader->header.is_delimited && reader->header.column_count > 3 &&
                  !line[length + strspn(line + length, ",; ")];
  bool is_row = is_label || is_data_line(line) ||
                (reader->row_count && !find_header(line, &(PointHeader){0}));
  return is_row ? read_row(reader, line, &row) : read_heading(reader, line, false);
}

static Status read_line(void *context, char *line, int number) {
  (void)number;
  PointReader *reader = context;
  char *comment = find_comment(line, "#");
  if (comment > line && *comment && isdigit(comment[1])) {
    /* Before the coordinates, "mic #1" is a label. */
    *comment = '\0';
    bool is_label = !is_data_line(line) && is_data_line(comment + 1);
    *comment = '#';
    comment = is_label ? find_comment(comment + 1, "#") : comment;
  }
  const char *comment_text = comment + strspn(comment, "# \t");
  *comment = '\0';
  bool is_blank = !line[strspn(line, ",; \t\"")];
  Status status = is_blank ? MINIBEM_OK : read_content(reader, line);
  if (!status && is_listed(comment_text, strlen(comment_text), "km cm mm um inch inches ft feet"))
    return check_heading(comment_text);
  if (!status && *comment_text && (is_blank || !reader->row_count))
    status = read_heading(reader, comment_text, true);
  return status;
}

Status read_points(Points *points, const char *path, Pool *pool) {
  PointReader reader = {points, pool, .declared_count = -1};
  Status status = read_lines(path, pool, read_line, &reader);
  if (status)
    return status;
  if (!reader.row_count)
    return set_error(MINIBEM_BAD_INPUT, "%s contains no points; give X,Y,Z on each line", path);
  if (reader.declared_count >= 0 && reader.declared_count != reader.row_count)
    return set_error(MINIBEM_BAD_INPUT, "%s declares %lld points, but contains %lld", path,
                     (long long)reader.declared_count, (long long)reader.row_count);
  bool last_is_index = !reader.last.is_unordered && !reader.last.has_gaps;
  if (!reader.uses_header_columns && reader.number_count == 4 &&
      (last_is_index || (reader.row_count == 1 && reader.has_integer_coordinate)))
    return set_error(MINIBEM_BAD_INPUT, "%s: X is either the first or the second column; %s", path,
                     HEADER_ADVICE);
  return MINIBEM_OK;
}
