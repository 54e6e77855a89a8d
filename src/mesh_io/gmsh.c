/* Gmsh's MSH formats 2.2 and 4.1. A file is a series of sections from $Name to $EndName. Text and
 * binary files hold the same numbers in the same order, but for the elements of 2.2. */
#include "mesh_io/elements.h"
#include "mesh_io/readers.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  Scanner *scanner;
  RawMesh *raw;
  int version; /* 2 or 4; 0 until it is known */
  bool binary;
  Field size;     /* of counts, and of the tags of nodes and elements */
  Table nodes;    /* {tag} to vertex */
  Table entities; /* {tag, dimension} to the entity's set of groups */
  Volume volume;
} Gmsh;

static void begin_data(Gmsh *gmsh) {
  if (gmsh->binary)
    scan_begin_binary(gmsh->scanner);
}

static int64_t read_count(Gmsh *gmsh, size_t numbers_per_item, const char *item_name) {
  return scan_check_count(gmsh->scanner, scan_integer(gmsh->scanner, gmsh->size), numbers_per_item,
                          item_name);
}

static void read_format(Gmsh *gmsh) {
  Scanner *scanner = gmsh->scanner;
  double version = scan_real(scanner, FLOAT64);
  gmsh->version = version >= 2 && version < 3 ? 2 : version == 4.1 ? 4 : 0;
  if (!gmsh->version)
    scan_fail(scanner, "Gmsh format %g is not supported: save it as 2.2 or 4.1", version);
  gmsh->binary = scan_integer(scanner, INT32) != 0;
  int64_t data_size = scan_integer(scanner, INT32);
  gmsh->size = gmsh->version == 4 && data_size == 8 ? INT64 : INT32;
  if (!gmsh->binary)
    return;
  if (data_size != 8 && !(data_size == 4 && gmsh->version == 4))
    scan_fail(scanner, "a data size of %lld bytes is not supported", (long long)data_size);
  begin_data(gmsh);
  int64_t one = scan_integer(scanner, INT32);
  if (one == 1 << 24)
    scanner->big_endian = !scanner->big_endian;
  else if (one != 1)
    scan_fail(scanner, "the mark of the byte order is %lld, not 1", (long long)one);
}

/* ---- Groups ---- */

/* The sign of a physical tag is an orientation. Elements without a tag form group 0. */
static Index find_physical_group(Gmsh *gmsh, int64_t dimension, int64_t tag, Text name) {
  if (dimension != 2 && dimension != 3)
    return NONE;
  return intern_tagged_group(&gmsh->raw->groups, (int)dimension, tag < 0 ? -tag : tag, name);
}

static Index add_physical_group(Gmsh *gmsh, Index set, int64_t dimension, int64_t tag) {
  return add_to_set(&gmsh->raw->groups, set, find_physical_group(gmsh, dimension, tag, (Text){0}),
                    PRIMARY);
}

static void read_names(Gmsh *gmsh) {
  Scanner *scanner = gmsh->scanner;
  for (int64_t remaining = read_count(gmsh, 3, "names"); remaining > 0 && !scanner->status;
       remaining--) {
    int64_t dimension = scan_integer(scanner, INT32);
    int64_t tag = scan_integer(scanner, INT32);
    Text name = scan_rest_of_line(scanner);
    const char *last = memrchr(name.start, '"', name.length);
    if (last && last > name.start && *name.start == '"')
      name = (Text){name.start + 1, (size_t)(last - name.start - 1)};
    find_physical_group(gmsh, dimension, tag, name);
  }
}

/* The first of `count` tags, or 0. */
static int64_t read_first_tag(Scanner *scanner, int64_t count) {
  int64_t tag = count > 0 ? scan_integer(scanner, INT32) : 0;
  scan_skip(scanner, INT32, count > 0 ? count - 1 : count);
  return tag;
}

static void read_entity(Gmsh *gmsh, int dimension, bool partitioned) {
  Scanner *scanner = gmsh->scanner;
  int64_t tag = scan_integer(scanner, INT32);
  int64_t parent_dimension = partitioned ? read_first_tag(scanner, 2) : dimension;
  if (partitioned)
    scan_skip(scanner, INT32, read_count(gmsh, 1, "partitions"));
  scan_skip(scanner, FLOAT64, dimension == 0 ? 3 : 6);
  int64_t count = read_count(gmsh, 1, "physical tags");
  Index group_set = NONE;
  for (int64_t i = 0; i < count && !scanner->status; i++)
    group_set = add_physical_group(gmsh, group_set, dimension, scan_integer(scanner, INT32));
  *table_put(&gmsh->entities, (Key){tag, dimension, 0}) = group_set;
  if (dimension > 0)
    scan_skip(scanner, INT32, read_count(gmsh, 1, "bounding entities"));
  /* Its triangles would be cuts between the partitions, inside the solid. */
  if (dimension == 2 && parent_dimension == 3)
    scan_fail(scanner, "partitioned volumes are not supported: save the mesh in one piece");
}

static void read_entities(Gmsh *gmsh, bool partitioned) {
  begin_data(gmsh);
  if (partitioned) {
    scan_skip(gmsh->scanner, gmsh->size, 1);
    scan_skip(gmsh->scanner, INT32, 2 * read_count(gmsh, 2, "ghost entities"));
  }
  int64_t count[4];
  for (int dimension = 0; dimension < 4; dimension++)
    count[dimension] = read_count(gmsh, 5, "entities");
  for (int dimension = 0; dimension < 4; dimension++)
    for (int64_t i = 0; i < count[dimension] && !gmsh->scanner->status; i++)
      read_entity(gmsh, dimension, partitioned);
}

/* ---- Single nodes and elements ---- */

static void read_node_tag(Gmsh *gmsh, int64_t vertex) {
  int64_t tag = scan_integer(gmsh->scanner, gmsh->size);
  Index *known = table_put(&gmsh->nodes, (Key){tag, 0, 0});
  if (*known != NONE)
    scan_fail(gmsh->scanner, "node %lld is defined twice", (long long)tag);
  *known = (Index)vertex;
}

/* NULL after a failure. */
static const ElementType *read_type(Scanner *scanner) {
  int64_t code = scan_integer(scanner, INT32);
  const ElementType *type = get_element_type(code);
  if (!type)
    scan_fail(scanner, "element type %lld is not supported: mesh at order 1 or 2", (long long)code);
  return type;
}

static void read_element_nodes(Gmsh *gmsh, const ElementType *type, Index group_set) {
  Scanner *scanner = gmsh->scanner;
  Index node[MAX_NODES];
  for (int k = 0; k < type->node_count; k++) {
    int64_t tag = scan_integer(scanner, gmsh->size);
    node[k] = table_get(&gmsh->nodes, (Key){tag, 0, 0});
    if (node[k] == NONE)
      scan_fail(scanner, "an element uses node %lld, which is not defined%s", (long long)tag,
                scanner->at == scanner->end ? ": the file is truncated" : "");
  }
  if (!scanner->status)
    scan_check(scanner, add_element(gmsh->raw, &gmsh->volume, type, node, group_set));
}

/* ---- Format 2.2: a count, which is always text, and a list ---- */

static void read_nodes_2(Gmsh *gmsh) {
  int64_t count = read_count(gmsh, 4, "nodes");
  begin_data(gmsh);
  for (int64_t i = 0; i < count && !gmsh->scanner->status; i++) {
    read_node_tag(gmsh, gmsh->raw->vertex_count);
    scan_check(gmsh->scanner, add_raw_vertex(gmsh->raw, scan_point(gmsh->scanner, FLOAT64)));
  }
}

/* Text has: number, type, count of tags, tags, nodes. Binary has runs that begin with the type,
 * their length and the count of tags, and in them: number, tags, nodes. */
static void read_elements_2(Gmsh *gmsh) {
  Scanner *scanner = gmsh->scanner;
  int64_t remaining = read_count(gmsh, 4, "elements");
  begin_data(gmsh);
  while (remaining > 0 && !scanner->status) {
    if (!gmsh->binary)
      scan_integer(scanner, INT32);
    const ElementType *type = read_type(scanner);
    int64_t run = gmsh->binary ? read_count(gmsh, 2, "elements") : 1;
    int64_t tags = read_count(gmsh, 1, "tags");
    for (; type && run > 0 && !scanner->status; run--, remaining--) {
      if (gmsh->binary)
        scan_integer(scanner, INT32);
      int64_t physical = read_first_tag(scanner, tags);
      read_element_nodes(gmsh, type, add_physical_group(gmsh, NONE, type->dimension, physical));
    }
  }
}

/* ---- Format 4.1: a block for each entity; these return the size of their block ---- */

static int64_t read_node_block(Gmsh *gmsh, Key entity) {
  Scanner *scanner = gmsh->scanner;
  bool parametric = scan_integer(scanner, INT32) != 0;
  int64_t count = read_count(gmsh, 4, "nodes");
  for (int64_t i = 0; i < count && !scanner->status; i++)
    read_node_tag(gmsh, gmsh->raw->vertex_count + i);
  for (int64_t i = 0; i < count && !scanner->status; i++) {
    scan_check(gmsh->scanner, add_raw_vertex(gmsh->raw, scan_point(gmsh->scanner, FLOAT64)));
    scan_skip(scanner, FLOAT64, parametric ? entity.b : 0);
  }
  return count;
}

static int64_t read_element_block(Gmsh *gmsh, Key entity) {
  Scanner *scanner = gmsh->scanner;
  const ElementType *type = read_type(scanner);
  if (!type)
    return 0;
  int64_t count = read_count(gmsh, 1 + type->node_count, "elements");
  Index group_set = table_get(&gmsh->entities, entity);
  if (group_set == NONE)
    group_set = add_physical_group(gmsh, group_set, type->dimension, 0);
  for (int64_t i = 0; i < count && !scanner->status; i++) {
    scan_integer(scanner, gmsh->size);
    read_element_nodes(gmsh, type, group_set);
  }
  return count;
}

static void read_blocks(Gmsh *gmsh, const char *item_name, int64_t (*read_block)(Gmsh *, Key)) {
  Scanner *scanner = gmsh->scanner;
  begin_data(gmsh);
  int64_t blocks = read_count(gmsh, 4, "blocks");
  int64_t declared_count = read_count(gmsh, 2, item_name), found = 0;
  scan_skip(scanner, gmsh->size, 2); /* the range of the tags */
  for (int64_t block = 0; block < blocks && !scanner->status; block++) {
    int64_t dimension = scan_integer(scanner, INT32);
    found += read_block(gmsh, (Key){scan_integer(scanner, INT32), dimension, 0});
  }
  if (found != declared_count)
    scan_fail(scanner, "%lld %s are announced but the blocks hold %lld", (long long)declared_count,
              item_name, (long long)found);
}

/* ---- Sections ---- */

/* Stops before `end`. The section may be binary, so only the first word of a line counts. */
static void skip_section(Scanner *scanner, const char *end) {
  Text word = scan_word(scanner);
  for (; word.length && !text_equals(word, end); word = scan_word(scanner))
    scan_rest_of_line(scanner);
  scanner->at = word.start;
}

static void read_section(Gmsh *gmsh, Text name) {
  Scanner *scanner = gmsh->scanner;
  char end[128];
  snprintf(end, sizeof end, "$End%.*s", (int)MIN(name.length, sizeof end), name.start);
  bool nodes = text_equals(name, "Nodes"), elements = text_equals(name, "Elements");
  bool partitioned = text_equals(name, "PartitionedEntities");
  if (text_equals(name, "MeshFormat"))
    read_format(gmsh);
  else if (text_equals(name, "PhysicalNames"))
    read_names(gmsh);
  else if (gmsh->version == 2 && nodes)
    read_nodes_2(gmsh);
  else if (gmsh->version == 2 && elements)
    read_elements_2(gmsh);
  else if (gmsh->version == 4 && (partitioned || text_equals(name, "Entities")))
    read_entities(gmsh, partitioned);
  else if (gmsh->version == 4 && (nodes || elements))
    read_blocks(gmsh, nodes ? "nodes" : "elements", nodes ? read_node_block : read_element_block);
  else if (nodes || elements || text_equals(name, "NOD") || text_equals(name, "ParametricNodes"))
    scan_fail(scanner, "$%.*s cannot be read here: save the mesh as Gmsh format 4.1", QUOTED(name));
  else
    skip_section(scanner, end);
  scan_expect(scanner, end);
  scanner->binary = false;
}

void read_gmsh(Scanner *scanner, RawMesh *raw) {
  SCOPED_POOL(scratch);
  Table empty = {.pool = &scratch};
  Gmsh gmsh = {scanner, raw, .nodes = empty, .entities = empty, .volume.face_table = empty};
  bool has_elements = false;
  for (Text word = scan_word(scanner); word.length; word = scan_word(scanner)) {
    has_elements |= text_equals(word, "$Elements");
    if (*word.start == '$')
      read_section(&gmsh, (Text){word.start + 1, word.length - 1});
    else
      scan_rest_of_line(scanner); /* as Gmsh does between sections */
  }
  if (!gmsh.version)
    scan_fail(scanner, "the file has no $MeshFormat: it is truncated, or not a Gmsh mesh");
  if (!has_elements)
    scan_unexpected(scanner, "$Elements", (Text){0});
  if (!scanner->status)
    scanner->status = add_volume_boundary(raw, &gmsh.volume);
  raw->pool->failed |= scratch.failed;
}
