#include "output/provenance.h"

#include "base/types.h"
#include "output/json.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The Makefile defines both. */
#ifndef BUILD_FLAGS
#define BUILD_FLAGS ""
#define BUILD_COMMIT ""
#endif

#if defined __GNUC__ && !defined __clang__
#define COMPILER "GCC " __VERSION__
#else
#define COMPILER __VERSION__
#endif

/* The widest instruction set that the compiler was allowed to use. */
#if defined __AVX512F__
#define SIMD "avx512"
#elif defined __AVX2__
#define SIMD "avx2"
#elif defined __AVX__
#define SIMD "avx"
#elif defined __SSE4_2__
#define SIMD "sse4.2"
#elif defined __SSE2__
#define SIMD "sse2"
#elif defined __ARM_FEATURE_SVE
#define SIMD "sve"
#elif defined __ARM_NEON
#define SIMD "neon"
#elif defined __VSX__
#define SIMD "vsx"
#else
#define SIMD "none"
#endif

/* Reports are published, so no prefix is matched: launchers keep keys in OMPI_MCA_* variables. */
static const char *const REPORTED_VARIABLES[] = {
    "OMP_NUM_THREADS",      "OMP_PROC_BIND",     "OMP_PLACES",      "OMP_WAIT_POLICY",
    "OMP_DYNAMIC",          "OMP_THREAD_LIMIT",  "GOMP_SPINCOUNT",  "KMP_BLOCKTIME",
    "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE", "OMPI_MCA_pml",    "OMPI_MCA_btl",
    "OMPI_MCA_mtl",         "OMPI_MCA_coll",     "I_MPI_FABRICS",   "MPICH_ASYNC_PROGRESS",
    "FI_PROVIDER",          "UCX_TLS",           "UCX_RNDV_THRESH", "UCX_NET_DEVICES"};

static void add_cpu(json_t *machine) {
  FILE *stream = fopen("/proc/cpuinfo", "r");
  if (!stream)
    return;
  char line[256], name[256] = "";
  while (!*name && fgets(line, sizeof line, stream))
    sscanf(line, "model name : %255[^\n]", name);
  fclose(stream);
  json_set_text(machine, "cpu", name);
}

void report_add_machine(json_t *machine, const minibem_layout *layout) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  MPI_Get_library_version(mpi, &length);
  mpi[strcspn(mpi, ",\n")] = '\0';
  json_set_integer(machine, "ranks", layout->ranks);
  json_set_integer(machine, "nodes", layout->nodes);
  json_set_integer(machine, "threads", layout->threads);
  json_set_integer(machine, "cores", layout->cores);
  json_set_integer(machine, "node_cores", layout->node_cores);
  json_set_text(machine, "binding", layout->binding);
  add_cpu(machine);
  json_set_text(machine, "compiler", COMPILER);
  json_set_text(machine, "flags", BUILD_FLAGS);
  json_set_text(machine, "simd", SIMD);
  json_set_text(machine, "mpi", mpi);
  json_set_text(machine, "blas", layout->blas);
  json_set_text(machine, "version", MINIBEM_VERSION);
  json_set_text(machine, "commit", BUILD_COMMIT);
  json_t *environment = json_add_object(machine, "environment");
  for (size_t i = 0; i < LENGTH(REPORTED_VARIABLES); i++)
    json_set_text(environment, REPORTED_VARIABLES[i], getenv(REPORTED_VARIABLES[i]));
}

void report_add_job(json_t *machine, const Results *results) {
  char date[32];
  time_t now = time(NULL);
  strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
  json_set_text(machine, "date", date);
  json_set_text(machine, "job_id", getenv("SLURM_JOB_ID"));
  json_t *hosts = json_add_array(machine, "hosts"), *seen = json_object();
  for (int rank = 0; rank < results->layout.ranks; rank++) {
    if (!json_object_get(seen, results->hosts[rank]))
      json_array_append_new(hosts, json_string_nocheck(results->hosts[rank]));
    json_object_set_new_nocheck(seen, results->hosts[rank], json_true());
  }
  json_decref(seen);
}
