#include "output/file.h"

#include "base/clock.h"
#include "output/termination.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 /* as in Linux */ };

static Status set_write_error(const char *path, int error) {
  bool is_resource_error = error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO ||
                           error == ENOMEM || error == EMFILE || error == ENFILE;
  return set_error(is_resource_error ? MINIBEM_NO_RESOURCES : MINIBEM_BAD_INPUT,
                   "cannot write %s: %s", path, strerror(error));
}

static char *get_base_name(Path *path) {
  char *slash = strrchr(path->text, '/');
  return slash ? slash + 1 : path->text;
}

/* The file `name` in the directory of `path`. */
static Path get_sibling_path(Path path, const char *name) {
  char *start = *name == '/' ? path.text : get_base_name(&path);
  snprintf(start, sizeof path.text - (start - path.text), "%s", name);
  return path;
}

Path follow_links(const char *name) {
  Path path = get_sibling_path((Path){""}, name);
  for (int i = 0; i < MAX_LINKS; i++) {
    char target[PATH_MAX] = "";
    if (readlink(path.text, target, sizeof target - 1) < 0)
      break;
    path = get_sibling_path(path, target);
  }
  return path;
}

static bool is_same_inode(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_stream(const char *path, FILE *stream) {
  struct stat named, opened;
  return !stat(path, &named) && !fstat(fileno(stream), &opened) && is_same_inode(&named, &opened);
}

bool file_replaces(const char *output, const char *other) {
  struct stat a, b;
  if (!stat(output, &a))
    return S_ISREG(a.st_mode) && !stat(other, &b) && is_same_inode(&a, &b);
  Path first = follow_links(output), second = follow_links(other);
  return !strcmp(get_base_name(&first), get_base_name(&second)) &&
         !stat(get_sibling_path(first, ".").text, &a) &&
         !stat(get_sibling_path(second, ".").text, &b) && is_same_inode(&a, &b);
}

Status flush_standard_output(void) {
  struct pollfd output = {.fd = STDOUT_FILENO};
  int error = fflush(stdout) ? errno : EIO;
  bool reader_closed = poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
  return reader_closed || !ferror(stdout) ? MINIBEM_OK : set_write_error("standard output", error);
}

static Status write_and_flush(FILE *stream, const char *path, FileWriter *writer,
                              const void *content) {
  Status status = writer(stream, content);
  errno = EIO; /* stands for the cause of an earlier failure, which the stream does not keep */
  return !status && (fflush(stream) || ferror(stream)) ? set_write_error(path, errno) : status;
}

static Status write_in_place(const char *path, FileWriter *writer, const void *content) {
  FILE *stream = fopen(path, "w");
  if (!stream)
    return set_write_error(path, errno);
  Status status = write_and_flush(stream, path, writer, content);
  fclose(stream);
  return status;
}

static Status write_and_rename(const char *path, FileWriter *writer, const void *content) {
  /* Process IDs repeat on the nodes that share a file system, hence the time. */
  char name[64];
  snprintf(name, sizeof name, ".minibem-%d-%.0f.tmp", getpid(), 1e9 * wall_time());
  Path target = follow_links(path), temporary = get_sibling_path(target, name);
  defer_termination();
  FILE *stream = fopen(temporary.text, "wx");
  Status status = stream ? MINIBEM_OK : set_write_error(path, errno);
  set_temporary_file(stream ? temporary.text : NULL);
  allow_termination();
  if (!stream)
    return status;
  struct stat old;
  if (!stat(path, &old))
    fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
  if (writer)
    status = write_and_flush(stream, path, writer, content);
  if (fclose(stream) && !status)
    status = set_write_error(path, errno);
  defer_termination();
  if (writer && !status && rename(temporary.text, target.text))
    status = set_write_error(path, errno);
  if (!writer || status)
    unlink(temporary.text);
  set_temporary_file(NULL);
  allow_termination();
  return status;
}

static FILE *find_standard_stream(const char *path) {
  return file_is_stream(path, stdout) ? stdout : file_is_stream(path, stderr) ? stderr : NULL;
}

/* Without a writer this is a dry run, which does not open a pipe: its reader would see EOF. */
Status file_write(const char *path, FileWriter *writer, const void *content) {
  FILE *standard_stream = find_standard_stream(path);
  if (standard_stream)
    return writer ? write_and_flush(standard_stream, path, writer, content) : MINIBEM_OK;
  struct stat old;
  if (stat(path, &old))
    return errno == ENOENT ? write_and_rename(path, writer, content) : set_write_error(path, errno);
  if (S_ISDIR(old.st_mode))
    return set_write_error(path, EISDIR);
  if (access(path, W_OK))
    return set_write_error(path, errno);
  if (S_ISREG(old.st_mode))
    return write_and_rename(path, writer, content);
  return writer ? write_in_place(path, writer, content) : MINIBEM_OK;
}

Status file_check(const char *path) { return file_write(path, NULL, NULL); }

bool file_is_written_in_place(const char *path) {
  struct stat info;
  return find_standard_stream(path) || (!stat(path, &info) && !S_ISREG(info.st_mode));
}

Excerpt file_read_excerpt(const char *path, int whence) {
  Excerpt excerpt = {""};
  size_t capacity = sizeof excerpt.text - 1;
  FILE *stream = file_is_written_in_place(path) ? NULL : fopen(path, "r");
  if (!stream)
    return excerpt;
  if (whence == SEEK_END)
    fseek(stream, -(long)capacity, SEEK_END); /* a shorter file stays at its start */
  size_t size = fread(excerpt.text, 1, capacity, stream);
  fclose(stream);
  for (size_t i = 0; i < size; i++)
    excerpt.text[i] = (char)(excerpt.text[i] ? excerpt.text[i] : '?');
  return excerpt;
}

Status file_back_up(const char *path, const char *suffix, Path *backup) {
  Path target = follow_links(path);
  int number = 0;
  do
    snprintf(backup->text, sizeof backup->text, "%.*s.%s-%d", PATH_MAX, target.text, suffix,
             ++number);
  while (!access(backup->text, F_OK));
  return rename(target.text, backup->text) ? set_write_error(backup->text, errno) : MINIBEM_OK;
}
