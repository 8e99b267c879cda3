/* Ends a test program, naming the line, unless a call gives what it should. */
#ifndef TESTS_PROGRAMS_EXPECT_H_
#define TESTS_PROGRAMS_EXPECT_H_

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void expect_at(int line, const char* call, long long got, long long wanted) {
  if (got == wanted) return;
  fprintf(stderr, "line %d: %s gave %lld, not %lld\n", line, call, got, wanted);
  _Exit(1);
}

#define EXPECT(call, wanted) expect_at(__LINE__, #call, call, wanted)
#define SCENE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) name()

#endif /* TESTS_PROGRAMS_EXPECT_H_ */
