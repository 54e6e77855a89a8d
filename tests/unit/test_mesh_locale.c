/* The readers in a program whose locale has a decimal comma. */
#include "test_mesh.h"

#include <ftw.h>
#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void write_file(const char *path, const char *text) {
  FILE *stream = fopen(path, "w");
  assert_non_null(stream);
  fputs(text, stream);
  fclose(stream);
}

/* Compiles the locale "comma" in the working directory, because a system need not have one. */
static void compile_locale(void) {
  write_file("charmap", "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
  write_file("source", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\n"
                       "END LC_NUMERIC\n");
  char *arguments[] = {"localedef", "--quiet",  "-cf",     "./charmap",
                       "-i",        "./source", "./comma", NULL};
  pid_t process = 0;
  assert_int_equal(posix_spawnp(&process, *arguments, NULL, NULL, arguments, environ), 0);
  waitpid(process, NULL, 0);
}

static void assert_plate_loads(void) {
  locale_t before = uselocale((locale_t)0);
  Mesh mesh = loaded("plate.obj");
  assert_mesh(&mesh, 1, 1, 0.375, 0);
  assert_ptr_equal(uselocale((locale_t)0), before);
  assert_near(strtod("0,5", NULL), 0.5, 0);
}

static void test_decimal_comma(void **state) {
  (void)state;
  char directory[] = "/tmp/minibem_test_XXXXXX";
  assert_non_null(mkdtemp(directory));
  assert_int_equal(chdir(directory), 0);
  compile_locale();
  setenv("LOCPATH", directory, 1);
  write_file("plate.obj", "v 0 0 0\nv 0.5 0 0\nv 0 1.5 0\nf 1 2 3\n");
  assert_non_null(setlocale(LC_NUMERIC, "comma"));
  assert_plate_loads();

  locale_t thread_locale = duplocale(LC_GLOBAL_LOCALE);
  uselocale(thread_locale);
  setlocale(LC_NUMERIC, "C");
  assert_plate_loads();
  uselocale(LC_GLOBAL_LOCALE);
  freelocale(thread_locale);
  nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_decimal_comma)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
