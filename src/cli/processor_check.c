/* Ends the program with a message if the processor lacks instructions that ARCH enabled.
 * The Makefile preprocesses this file with ARCH, which defines the macros below, and compiles the
 * result without it. So this code runs on every processor, and must call no other module. */
#include "minibem_status.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void exit_unsupported(const char *extension) {
  dprintf(STDERR_FILENO,
          "minibem: this processor lacks the %s instructions that the program was built for; "
          "run 'make' on this machine, or 'make ARCH=' for a portable program\n",
          extension);
  _exit(MINIBEM_NO_RESOURCES);
}

#ifdef __x86_64__
#include <cpuid.h>

/* A macro that the compiler defines expands to "1", and any other to its own name. */
#define STRINGIFY(text) #text
#define REQUIRE(macro, name, supported) require_extension(STRINGIFY(macro), name, supported)
#define REQUIRE_FEATURE(macro, name) REQUIRE(macro, name, __builtin_cpu_supports(name))

static void require_extension(const char *macro_value, const char *name, int supported) {
  if (macro_value[0] == '1' && !supported)
    exit_unsupported(name);
}

/* For the extensions that __builtin_cpu_supports does not know in GCC 8 or Clang 14. */
enum { EAX, EBX, ECX, EDX };
static int get_cpuid_bit(unsigned leaf, unsigned subleaf, int register_index, int bit) {
  unsigned values[4] = {0};
  __get_cpuid_count(leaf, subleaf, values + EAX, values + EBX, values + ECX, values + EDX);
  return (int)(values[register_index] >> bit & 1);
}

/* The extensions that compilers use for ordinary C. Priority 101 precedes other constructors. */
__attribute__((constructor(101))) static void check_processor(void) {
  __builtin_cpu_init();
  REQUIRE_FEATURE(__SSE3__, "sse3");
  REQUIRE_FEATURE(__SSSE3__, "ssse3");
  REQUIRE_FEATURE(__SSE4_1__, "sse4.1");
  REQUIRE_FEATURE(__SSE4_2__, "sse4.2");
  REQUIRE_FEATURE(__POPCNT__, "popcnt");
  REQUIRE_FEATURE(__AVX__, "avx");
  REQUIRE_FEATURE(__AVX2__, "avx2");
  REQUIRE_FEATURE(__FMA__, "fma");
  REQUIRE_FEATURE(__BMI__, "bmi");
  REQUIRE_FEATURE(__BMI2__, "bmi2");
  REQUIRE_FEATURE(__AVX512F__, "avx512f");
  REQUIRE_FEATURE(__AVX512CD__, "avx512cd");
  REQUIRE_FEATURE(__AVX512VL__, "avx512vl");
  REQUIRE_FEATURE(__AVX512BW__, "avx512bw");
  REQUIRE_FEATURE(__AVX512DQ__, "avx512dq");
  REQUIRE_FEATURE(__AVX512VBMI__, "avx512vbmi");
  REQUIRE_FEATURE(__AVX512VBMI2__, "avx512vbmi2");
  REQUIRE_FEATURE(__AVX512VNNI__, "avx512vnni");
  REQUIRE_FEATURE(__AVX512BITALG__, "avx512bitalg");
  REQUIRE_FEATURE(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
#ifdef __clang__ /* GCC does not use it, and Valgrind's emulated processor lacks it. */
  REQUIRE_FEATURE(__SSE4A__, "sse4a");
#endif
  REQUIRE_FEATURE(__FMA4__, "fma4");
  REQUIRE_FEATURE(__XOP__, "xop");
  REQUIRE(__MOVBE__, "movbe", get_cpuid_bit(1, 0, ECX, 22));
  REQUIRE(__F16C__, "f16c", get_cpuid_bit(1, 0, ECX, 29));
  REQUIRE(__LZCNT__, "lzcnt", get_cpuid_bit(0x80000001, 0, ECX, 5));
  REQUIRE(__GFNI__, "gfni", get_cpuid_bit(7, 0, ECX, 8));
  REQUIRE(__AVX512FP16__, "avx512fp16", get_cpuid_bit(7, 0, EDX, 23));
  REQUIRE(__AVXVNNI__, "avxvnni", get_cpuid_bit(7, 1, EAX, 4));
  REQUIRE(__APX_F__, "apx", get_cpuid_bit(7, 1, EDX, 21));
}

#else
static void handle_illegal_instruction(int signal_number) {
  (void)signal_number;
  exit_unsupported("optional");
}

/* Other architectures report the first illegal instruction instead. */
__attribute__((constructor(101))) static void check_processor(void) {
  sigaction(SIGILL, &(struct sigaction){.sa_handler = handle_illegal_instruction}, NULL);
}
#endif
