/* Every way to emit, as a loop. Built against tracer and, with WITH_LTTNG, against LTTng. */
#ifndef BENCH_WAYS_H_
#define BENCH_WAYS_H_

typedef struct Way {
  const char* name;
  int records; /* in each turn of the loop */
  /* `size` is the count of names or of levels, where the way has one. */
  void (*loop)(long turns, long size);
} Way;

#ifdef __cplusplus
extern "C" {
#endif

/* Null if there is none of that name. */
const Way* FindWay(const char* name);

void SpansInC(long turns, long size);

#ifdef __cplusplus
}
#endif

#endif /* BENCH_WAYS_H_ */
