#include "output/vtu.h"

#include "output/decimal.h"
#include "output/escape.h"
#include "output/levels.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum { VTK_TRIANGLE = 5 };

typedef struct {
  const char *path;
  const Results *results;
  int index;
} Content;

/* The array is called `name`, followed by `subject`, which may come from the user. */
static void begin_array(FILE *stream, const char *type, const char *name, const char *subject,
                        const char *attributes) {
  fprintf(stream, "<DataArray type=\"%s\" Name=\"%s", type, name);
  print_markup(stream, subject);
  fprintf(stream, "\"%s format=\"ascii\">\n", attributes);
}

static void end_array(FILE *stream) { fputs("</DataArray>\n", stream); }

static void print_line(FILE *stream, double value) {
  print_real(stream, value);
  putc_unlocked('\n', stream);
}

static void print_reals(FILE *stream, const char *name, const char *subject, const char *attributes,
                        const double *values, int64_t count) {
  begin_array(stream, "Float64", name, subject, attributes);
  for (int64_t i = 0; i < count; i++)
    print_line(stream, values[i]);
  end_array(stream);
}

static void print_constant(FILE *stream, const char *name, const char *subject, double value) {
  print_reals(stream, name, subject, " NumberOfTuples=\"1\"", &value, 1);
}

static void print_indices(FILE *stream, const char *name, const int32_t *values, int64_t count) {
  begin_array(stream, "Int32", name, "", "");
  for (int64_t i = 0; i < count; i++)
    fprintf(stream, "%d\n", values[i]);
  end_array(stream);
}

/* Not every reader takes strings, so what must be said in words is the name of a number. */
static void print_constants(FILE *stream, const Results *results, const Request *request,
                            const minibem_mesh_info *mesh) {
  fputs("<FieldData>\n", stream);
  print_constant(stream, "valid", "", !request->failure);
  print_constant(stream, "length_unit_m", "", 1);
  if (request->wavenumber > 0) {
    print_constant(stream, "frequency_Hz", "", request->frequency);
    print_constant(stream, "omega_per_s of " TIME_DEPENDENCE, "", 2 * M_PI * request->frequency);
    print_constant(stream, "reference_pressure_Pa", "", results->reference_pressure);
  }
  for (int64_t group = 0; group < mesh->groups; group++)
    print_constant(stream, "group ", mesh->group_names[group], (double)group);
  fputs("</FieldData>\n", stream);
}

static void print_geometry(FILE *stream, const minibem_mesh_info *mesh) {
  fputs("<Points>\n", stream);
  print_reals(stream, "position_m", "", " NumberOfComponents=\"3\"", mesh->xyz, 3 * mesh->vertices);
  fputs("</Points>\n<Cells>\n", stream);
  print_indices(stream, "connectivity", mesh->corners, 3 * mesh->triangles);
  begin_array(stream, "Int32", "offsets", "", "");
  for (int64_t t = 1; t <= mesh->triangles; t++)
    fprintf(stream, "%" PRId64 "\n", 3 * t);
  end_array(stream);
  begin_array(stream, "UInt8", "types", "", "");
  for (int64_t t = 0; t < mesh->triangles; t++)
    fprintf(stream, "%d\n", VTK_TRIANGLE);
  end_array(stream);
  fputs("</Cells>\n", stream);
}

/* `names` are those of the real part, the imaginary part, the magnitude and any level. */
static void print_complex(FILE *stream, const Results *results, const char *const names[4],
                          const double *data, int64_t count) {
  const double complex *values = (const double complex *)data;
  for (int vector = 0; values && vector < MAX(results->problem->source_count, 1); vector++) {
    for (int part = 0; part < 4 && names[part]; part++) {
      begin_array(stream, "Float64", names[part], source_name(results->problem, vector).text, "");
      for (int64_t i = 0; i < count; i++) {
        double complex value = values[vector * count + i];
        print_line(stream, part == 0   ? creal(value)
                           : part == 1 ? cimag(value)
                           : part == 2 ? cabs(value)
                                       : pressure_level(results, fmax(cabs(value), DBL_MIN)));
      }
      end_array(stream);
    }
  }
}

static void begin_file(FILE *stream, const char *type) {
  fprintf(stream,
          "<?xml version=\"1.0\"?>\n"
          "<VTKFile type=\"%s\" version=\"0.1\" byte_order=\"LittleEndian\">\n<%s>\n",
          type, type);
}

static Status print_grid(FILE *stream, const void *data) {
  static const char *const pressure[4] = {"pressure_real_Pa for ", "pressure_imaginary_Pa for ",
                                          "pressure_magnitude_Pa for ", "spl_dB for "};
  static const char *const slope[4] = {"dp_dn_real_Pa_per_m for ", "dp_dn_imaginary_Pa_per_m for ",
                                       "dp_dn_magnitude_Pa_per_m for "};
  const Content *content = data;
  const Results *results = content->results;
  const minibem_run *run = &results->runs[content->index];
  minibem_mesh_info mesh = minibem_mesh_describe(run->mesh);
  begin_file(stream, "UnstructuredGrid");
  if (results->input_checksum)
    fprintf(stream, "<!-- input_checksum %s -->\n", results->input_checksum);
  print_constants(stream, results, &results->requests[content->index], &mesh);
  fprintf(stream, "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n",
          mesh.vertices, mesh.triangles);
  fputs("<PointData>\n", stream);
  print_complex(stream, results, pressure, run->on_vertices, mesh.vertices);
  fputs("</PointData>\n<CellData>\n", stream);
  for (int c = 0; run->farads && c < run->conductor_count; c++)
    print_reals(stream, "charge_density_C_per_m2 for 1 V on ", run->conductor_names[c], "",
                run->on_triangles + c * mesh.triangles, mesh.triangles);
  if (!run->farads)
    print_complex(stream, results, slope, run->on_triangles, mesh.triangles);
  print_indices(stream, "group", mesh.group, mesh.triangles);
  print_indices(stream, "body", mesh.body, mesh.triangles);
  fputs("</CellData>\n", stream);
  print_geometry(stream, &mesh);
  fputs("</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", stream);
  return MINIBEM_OK;
}

static int get_stem_length(const char *path) { return (int)strlen(path) - (int)strlen(".vtu"); }

Status vtu_check_series(const char *path) {
  if (get_stem_length(path) > 0 && !strcasecmp(path + get_stem_length(path), ".vtu"))
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT, "--vtu %s must end in .vtu: a sweep numbers its files", path);
}

Path vtu_get_member_path(const char *path, int index, int run_count) {
  Path member;
  int digit_count = snprintf(NULL, 0, "%d", run_count - 1);
  snprintf(member.text, sizeof member.text, "%.*s_%0*d.vtu", get_stem_length(path), path,
           digit_count, index);
  return member;
}

Path vtu_get_series_path(const char *path) {
  Path series;
  snprintf(series.text, sizeof series.text, "%.*s.pvd", get_stem_length(path), path);
  return series;
}

static Status print_series(FILE *stream, const void *data) {
  const Content *content = data;
  const Results *results = content->results;
  begin_file(stream, "Collection");
  for (int i = 0; i < results->finished; i++) {
    if (results->requests[i].abandoned)
      continue;
    Path member = vtu_get_member_path(content->path, i, results->run_count);
    fprintf(stream, "<DataSet timestep=\"%.15g\" file=\"", results->requests[i].frequency);
    print_markup(stream, basename(member.text));
    fputs("\"/>\n", stream);
  }
  fputs("</Collection>\n</VTKFile>\n", stream);
  return MINIBEM_OK;
}

Status vtu_write(const char *path, const Results *results, int index) {
  Path member = vtu_get_member_path(path, index, results->run_count);
  return file_write(results->run_count > 1 ? member.text : path, print_grid,
                    &(Content){path, results, index});
}

bool vtu_has_member(const char *path, const Results *results, int index) {
  Path member = vtu_get_member_path(path, index, results->run_count);
  Excerpt header = file_read_excerpt(member.text, SEEK_SET);
  return strstr(header.text, results->input_checksum);
}

Status vtu_write_series(const char *path, const Results *results) {
  Path series = vtu_get_series_path(path);
  return file_write(series.text, print_series, &(Content){path, results, 0});
}
