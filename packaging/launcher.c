/* The tarball's bin/NAME. Linked statically, it runs libexec/NAME.real on the libraries that the
 * tarball carries, the C library among them, and leaves the environment as it is. libexec/NAME is
 * their loader, under the name that ps should show. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  char root[PATH_MAX];
  char** words = calloc(argc + 6, sizeof(char*));
  if (words != NULL && realpath("/proc/self/exe", root) != NULL) {
    char* name = strrchr(root, '/');
    *name++ = '\0';
    char loader[2 * PATH_MAX + 16], program[2 * PATH_MAX + 32];
    snprintf(loader, sizeof(loader), "%s/../libexec/%s", root, name);
    snprintf(program, sizeof(program), "%s.real", loader);
    char* const start[] = {loader, "--library-path", "$ORIGIN/lib", "--argv0", argv[0], program};
    memcpy(words, start, sizeof(start));
    memcpy(words + 6, argv + 1, argc * sizeof(char*));
    execv(loader, words);
  }
  perror("cannot start the program in libexec, which must stay beside bin");
  free(words);
  return 127;
}
