#include "cli/option_table.h"

#include "minibem_network.h"
#include "output/names.h"

#include <ctype.h>
#include <math.h>

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *const unit_names[] = {"m", "cm", "mm", "um", "nm", "in", NULL};
const double unit_metres[] = {1, 1e-2, 1e-3, 1e-6, 1e-9, 0.0254};

/* Rows are resolved in order, so `problem` stands before those that only some problems take. */
const Option option_table[] = {
    {"mesh", SOLVE | BENCH | CHECK, parse_text, "FILE|sphere:N|cube:N", NULL,
     .help = "the surface: a Gmsh, STL, OBJ or PLY file, or a built-in shape", .file = INPUT,
     .required = true},
    {"mesh", PREDICT, parse_text, "FILE|sphere:N|cube:N", NULL,
     .help = "the report's mesh, if it has moved; or a built-in shape of another size",
     .file = INPUT},
    {"unit", SOLVE | BENCH | CHECK, parse_choice, NULL, "m",
     .help = "the mesh's unit; every other quantity is SI", .choices = unit_names},
    {"weld-tolerance", SOLVE | BENCH | CHECK, parse_number, "DISTANCE", NULL,
     .help = "weld all vertices within this many metres, instead of the automatic distance",
     .high = 1e12},
    {"refine", SOLVE | BENCH | CHECK, parse_choice, NULL, NULL,
     .help = "split triangles as the answer needs; by default on for files, but not in bench",
     .choices = CHOICES("auto", "off")},
    {"problem", SOLVE | CHECK, parse_choice, NULL, "capacitance",
     .help = "the Maxwell capacitance matrix, or sound at a soft, hard or fluid body",
     .choices = problem_names},
    {"operator", BENCH, parse_choice, NULL, "V",
     .help = "Laplace, or Helmholtz with a frequency or wavenumber", .choices = operator_names},
    {"conductors", CAPACITANCE | CHECK, parse_choice, NULL, "bodies",
     .help = "a conductor is a connected body, or a group of the mesh",
     .choices = CHOICES("bodies", "groups")},
    {"accuracy", CAPACITANCE, parse_number, "E", "1e-3",
     .help = "the estimated relative error at which refinement stops", .low = 1e-5, .high = 0.1},
    {"frequency", ACOUSTICS | CHECK, parse_sweep, "F[,F...]|FROM:TO:COUNT", NULL,
     .help = "in Hz; one run for each", .rival = "wavenumber"},
    {"wavenumber", ACOUSTICS | CHECK, parse_sweep, "K[,K...]|FROM:TO:COUNT", NULL,
     .help = "in 1/m, instead of a frequency", .rival = "frequency"},
    {"frequency", BENCH, parse_number, "F", NULL, .help = "in Hz", .high = INFINITY,
     .rival = "wavenumber"},
    {"wavenumber", BENCH, parse_number, "K", NULL, .help = "in 1/m, instead of a frequency",
     .high = INFINITY, .rival = "frequency"},
    {"sound-speed", ACOUSTICS | BENCH, parse_positive, "C", "343",
     .help = "of the outer medium, in m/s", .needs = "frequency"},
    {"sound-speed", CHECK, parse_positive, "C", "343", .help = "of the outer medium, in m/s"},
    {"density", ACOUSTICS, parse_positive, "RHO", "1.204",
     .help = "of the outer medium, in kg/m^3"},
    {"inner-sound-speed", TRANSMISSION, parse_positive, "C", NULL, .help = "of the bodies, in m/s",
     .required = true},
    {"inner-sound-speed", CHECK, parse_positive, "C", NULL, .help = "of fluid bodies, in m/s"},
    {"inner-density", TRANSMISSION, parse_positive, "RHO", NULL, .help = "of the bodies, in kg/m^3",
     .required = true},
    {"velocity", HARD | CHECK, parse_velocity, "GROUP=RE[,IM]", NULL,
     .help = "outward, in m/s; GROUP is a name, a tag or all", .count = REPEATED},
    {"impedance", HARD | CHECK, parse_impedance, "GROUP=RE[,IM]", NULL,
     .help = "in Pa s/m; a group without one is rigid", .count = REPEATED},
    {"source", ACOUSTICS, parse_source, "plane:DX,DY,DZ|point:X,Y,Z", "plane:0,0,1",
     .help = "a plane wave's direction of travel, or a point source; no default with a velocity",
     .count = REPEATED},
    {"source", CHECK, parse_source, "plane:DX,DY,DZ|point:X,Y,Z", NULL,
     .help = "each is a right-hand side, and takes memory", .count = REPEATED},
    {"point", SOLVE, parse_point, "X,Y,Z", NULL,
     .help = "where to evaluate the pressure or the potential", .count = REPEATED},
    {"points", SOLVE, parse_text, "FILE", NULL, .help = "more such points, one on each line",
     .file = INPUT},
    {"direction", ACOUSTICS, parse_direction, "X,Y,Z", NULL,
     .help = "where to evaluate the far field", .count = REPEATED},
    {"polar", ACOUSTICS, parse_choice, NULL, NULL,
     .help = "more directions: a full circle in this plane", .choices = CHOICES("xy", "xz", "yz"),
     .count = REPEATED},
    {"polar-steps", ACOUSTICS, parse_count, "N", "180", .help = "directions in each circle",
     .high = 1e5, .needs = "polar"},
    {"reference-pressure", ACOUSTICS, parse_positive, "P", "20e-6",
     .help = "of sound pressure levels, in Pa; 1e-6 is usual in water"},
    {"tolerance", SOLVE | BENCH | CHECK, parse_number, "T", "1e-5",
     .help = "the one accuracy setting, from 1e-10 to 1e-2", .low = 1e-10, .high = 1e-2},
    {"tolerance", COMPARE, parse_number, "T", NULL,
     .help = "the largest relative difference; by default 3 x the looser report's tolerance",
     .high = INFINITY},
    {"max-iterations", SOLVE, parse_count, "N", "1000",
     .help = "a solve that needs more is INVALID", .high = 1e6},
    {"preconditioner", SOLVE, parse_choice, NULL, "multilevel", .help = "of GMRES",
     .choices = CHOICES("multilevel", "none")},
    {"matrix", SOLVE | BENCH | CHECK, parse_choice, NULL, "auto",
     .help = "how the blocks are stored", .choices = matrix_names},
    {"mode", SOLVE, parse_choice, NULL, "auto", .help = "when a product communicates",
     .choices = mode_names},
    {"mode", BENCH, parse_choice, NULL, "serialized,tasks,polling",
     .help = "when a product communicates", .choices = mode_names, .count = LIST},
    {"mode", PREDICT, parse_choice, NULL, NULL,
     .help = "by default those of a bench, or else all three", .choices = mode_names,
     .count = LIST},
    {"exchange", SOLVE, parse_choice, NULL, "auto", .help = "what a product sends",
     .choices = exchange_names},
    {"exchange", BENCH, parse_choice, NULL, "auto", .help = "what a product sends",
     .choices = exchange_names, .count = LIST},
    {"exchange", PREDICT, parse_choice, NULL, NULL, .help = "by default as the report asked",
     .choices = exchange_names, .count = LIST},
    {"algorithm", SOLVE | BENCH, parse_choice, NULL, "auto", .help = "of the allreduce",
     .choices = algorithm_names},
    {"packing", SOLVE | BENCH, parse_choice, NULL, "auto",
     .help = "of a neighbour exchange's scattered rows", .choices = packing_names},
    {"chunks", SOLVE | BENCH, parse_count_or_auto, "auto|N", "auto",
     .help = "the pieces in which a result vector is sent", .high = MINIBEM_MAX_CHUNKS},
    {"groups", SOLVE | BENCH, parse_count_or_auto, "auto|N", "auto",
     .help = "groups of right-hand sides: one travels while the next is computed", .high = 1e4},
    {"compute-tasks", SOLVE | BENCH, parse_count_or_auto, "auto|N", "auto",
     .help = "about so many tasks multiply a rank's part of the matrix", .high = 1e6},
    {"network", SOLVE | BENCH, parse_text, "NET.json", NULL,
     .help = "a calibration, which guides the auto choices", .file = INPUT},
    {"network", PREDICT, parse_text, "NET.json", NULL, .help = "the calibration to predict from",
     .file = INPUT, .required = true},
    {"ranks", PREDICT, parse_count, "P", NULL, .help = "by default those of the report",
     .high = MINIBEM_MAX_PREDICTED_RANKS, .count = LIST},
    {"threads", PREDICT, parse_count, "N", NULL,
     .help = "of each rank, each with a core; by default as in the report", .high = 1e4},
    {"ranks-per-node", PREDICT, parse_count, "N", NULL, .help = "by default as in the report",
     .high = MINIBEM_MAX_PREDICTED_RANKS},
    {"bandwidth", PREDICT, parse_number, "B", NULL,
     .help = "in bytes/s, instead of the calibration's", .low = 1, .high = 1e18},
    {"latency", PREDICT, parse_number, "L", NULL, .help = "in s, instead of the calibration's",
     .high = 1e3},
    {"products", BENCH, parse_count, "N", "20",
     .help = "products for each mode, of which up to 256 are recorded", .high = 1e6},
    {"vectors", BENCH, parse_count, "N", "1", .help = "vectors in each product", .high = 1e4},
    {"report", SOLVE | BENCH | CHECK | CALIBRATE | PREDICT, parse_text, "FILE", NULL,
     .help = "write the JSON report", .file = OUTPUT},
    {"csv", SOLVE, parse_text, "FILE", NULL, .help = "write the results as a table",
     .file = OUTPUT},
    {"vtu", SOLVE, parse_text, "FILE.vtu", NULL,
     .help = "write the solution on the surface, for ParaView", .file = OUTPUT},
    {"trace", SOLVE | BENCH, parse_text, "FILE", NULL,
     .help = "write every thread's timeline, for Perfetto", .file = OUTPUT},
    {"output", PLOT, parse_text, "PAGE.html", NULL, .help = "the page to write", .file = OUTPUT,
     .required = true},
    {0}};

static bool spells(const char *text, const char *name) {
  for (; *name; text++, name++)
    if ((*text == '_' ? '-' : tolower(*text)) != *name)
      return false;
  return !*text;
}

const Option *option_find(const char *name, Scope scope) {
  const Option *found = NULL;
  for (const Option *option = option_table; option->name; option++)
    if (spells(name, option->name) && (!found || option->scope & scope))
      found = option;
  return found;
}
