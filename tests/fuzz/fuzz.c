/* libFuzzer's entry to each parser. The environment variable PARSER names one; see the table. */
#include "cli/options.h"
#include "cli/points.h"
#include "mesh_io/load.h"
#include "output/calibration.h"
#include "output/plot.h"
#include "output/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  const char *name, *bytes;
  size_t size;
  char path[32]; /* of a file in memory with the same bytes */
} Input;

static void assert_true(bool condition) {
  if (!condition)
    abort();
}

/* What is accepted must keep the invariants of mesh.h. */
static void parse_mesh(Input *input) {
  Mesh mesh;
  bool accepted = !mesh_parse(input->name, input->bytes, input->size, -1, 100000, &mesh);
  for (Index t = 0; accepted && t < mesh.triangle_count; t++) {
    assert_true(mesh_area(&mesh, t) > 0 && isfinite(mesh_area(&mesh, t)));
    assert_true(mesh.body[t] < mesh.body_count && mesh.group_names[mesh.group[t]]);
  }
  mesh_free(&mesh);
}

static void parse_case(Input *input) {
  static const Command solve = {"solve", SOLVE, .most_files = 1, .parallel = true};
  Options options;
  options_read(&options, &solve, 1, (char *[]){input->path});
  options_free(&options);
}

static void parse_points(Input *input) {
  Pool pool = {0};
  Points points = {0};
  bool accepted = !read_points(&points, input->path, &pool);
  for (int64_t i = 0; accepted && i < 3 * points.count; i++)
    assert_true(isfinite(vec3_axis(points.positions[i / 3], (int)(i % 3))));
  pool_free(&pool);
}

/* Jansson parses it; what we make of its values is ours. */
static void parse_report(Input *input) {
  calibration_read(input->path, &(minibem_network){0});
  json_t *report = NULL;
  FILE *page = report_read(input->path, &report) ? NULL : fopen("/dev/null", "w");
  if (page) {
    plot_write(page, 1, &report, (char *[]){input->path});
    fclose(page);
  }
  json_decref(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const struct {
    const char *name;
    void (*parse)(Input *input);
  } parsers[] = {{".msh", parse_mesh},   {".stl", parse_mesh}, {".obj", parse_mesh},
                 {".ply", parse_mesh},   {".ini", parse_case}, {".csv", parse_points},
                 {".json", parse_report}};
  const char *parser_name = getenv("PARSER");
  size_t p = 0;
  while (p < LENGTH(parsers) && parser_name && strcmp(parsers[p].name + 1, parser_name) != 0)
    p++;
  int file = memfd_create("input", 0);
  assert_true(parser_name && p < LENGTH(parsers) && write(file, bytes, size) == (ssize_t)size);
  Input input = {parsers[p].name, (const char *)bytes, .size = size};
  snprintf(input.path, sizeof input.path, "/proc/self/fd/%d", file);
  parsers[p].parse(&input);
  close(file);
  return 0;
}
