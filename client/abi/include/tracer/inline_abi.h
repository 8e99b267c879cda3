/* The part of the ring's ABI that the macros compile into programs. Do not use it directly.
 * It never changes within libtracer.so.1; docs/ring-layout.md describes the whole ring. */
#ifndef TRACER_INLINE_ABI_H_
#define TRACER_INLINE_ABI_H_

#include <stdint.h>

/* A short record is one word: ticks since the previous record << 32 | name id << 8 | kind. */
enum { TRACER_ABI_BEGIN = 1, TRACER_ABI_END = 2, TRACER_ABI_INSTANT = 3 };

/* A category's gate. The client's guess stands until the daemon has seen the category. */
enum {
  TRACER_ABI_GATE_UNSET = 0,
  TRACER_ABI_GATE_GUESSED_OFF = 1,
  TRACER_ABI_GATE_OFF = 2,
  TRACER_ABI_GATE_GUESSED_ON = 3,
  TRACER_ABI_GATE_ON = 4
};

/* One place in the source that emits. The library fills in `gate` and `name_id` on first use. */
typedef struct tracer_site {
  const uint8_t* gate;
  uint32_t name_id; /* 0 while the name has no entry in the ring's table */
  uint32_t category_index;
  const char* category;
  const char* name;
} tracer_site;

/* A thread's place in the ring. Reads as zero in the child of a fork. */
typedef struct tracer_cursor {
  uint64_t* chunk; /* word 0 publishes `used` to the daemon */
  uint64_t used;   /* words */
  uint64_t limit;  /* at this `used`, the library must be called */
  uint64_t last_tick;
  uintptr_t busy; /* the stack pointer of the write under way, or 0 */
} tracer_cursor;

typedef struct tracer_thread {
  tracer_cursor* cursor;
  /* Trace points left until the thread looks for a daemon again. Ends count apart from the rest,
   * which halves the chain of dependent stores in a tight loop. */
  int32_t countdown[2];
} tracer_thread;

/* All that is specific to a processor. */
#if defined(__x86_64__)
static __inline__ uint64_t tracer_abi_ticks(void) { return __builtin_ia32_rdtsc(); }
#define TRACER_ABI_READ_STACK_POINTER "mov %%rsp, %0"
#define TRACER_ABI_CLOCKSOURCE "tsc"
#elif defined(__aarch64__)
static __inline__ uint64_t tracer_abi_ticks(void) {
  uint64_t ticks;
  __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
#define TRACER_ABI_READ_STACK_POINTER "mov %0, sp"
#define TRACER_ABI_CLOCKSOURCE "arch_sys_counter"
#else
#error "tracer supports x86-64 and AArch64; define TRACER_DISABLE elsewhere"
#endif

static __inline__ __attribute__((always_inline)) uintptr_t tracer_abi_stack_pointer(void) {
  uintptr_t pointer;
  __asm__ __volatile__(TRACER_ABI_READ_STACK_POINTER : "=r"(pointer));
  return pointer;
}

#endif /* TRACER_INLINE_ABI_H_ */
