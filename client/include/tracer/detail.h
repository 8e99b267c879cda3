/* How the macros of <tracer/tracer.h> work. Nothing here is for direct use. */
#ifndef TRACER_DETAIL_H_
#define TRACER_DETAIL_H_

#include "tracer/types.h"

enum {
  TRACER_EMIT_BEGIN = 1,
  TRACER_EMIT_END = 2,
  TRACER_EMIT_INSTANT = 3,
  TRACER_EMIT_COUNTER = 4,
  TRACER_EMIT_TRIGGER = 5,
  TRACER_EMIT_ASYNC_BEGIN = 6,
  TRACER_EMIT_ASYNC_END = 7
};

/* Gives `one` if a single macro argument follows it and `many`, else `many`. */
#define TRACER_PICK_(one, many, ...)                                                               \
  TRACER_34TH_(__VA_ARGS__, many, many, many, many, many, many, many, many, many, many, many,      \
               many, many, many, many, many, many, many, many, many, many, many, many, many, many, \
               many, many, many, many, many, many, many, one, unused)
#define TRACER_34TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, \
                     A, B, C, D, E, F, G, chosen, ...)                                             \
  chosen

/* C99 wants at least one macro argument for `...`, so lists that may be empty end in this. */
#define TRACER_NO_ARG_ tracer_arg_of("", TRACER_TYPE_NONE, 0)

#define TRACER_NAMED_(kind, category, ...) \
  TRACER_PICK_(TRACER_PLAIN_, TRACER_NAMED_ARGS_, __VA_ARGS__)(kind, category, __VA_ARGS__)
#define TRACER_NAMED_ARGS_(kind, category, name, ...) \
  TRACER_ARGS_(kind, category, name, NULL, 0, __VA_ARGS__)
#define TRACER_END_PLAIN_(category) TRACER_PLAIN_(END, category, "")
#define TRACER_END_ARGS_(category, ...) TRACER_ARGS_(END, category, "", NULL, 0, __VA_ARGS__)
#define TRACER_TRIGGER_(category, name, ...) \
  TRACER_ARGS_(TRIGGER, category, name, NULL, 0, __VA_ARGS__)
#define TRACER_DYNAMIC_(kind, category, name, ...) \
  TRACER_ARGS_(kind, category, "", name, 0, __VA_ARGS__)
#define TRACER_WITH_ID_(kind, category, name, id, ...) \
  TRACER_ARGS_(kind, category, name, NULL, id, __VA_ARGS__)

#ifdef __cplusplus
extern "C++" {
template <typename Number>
inline tracer_arg tracer_arg_number(Number value) {
  if (static_cast<Number>(0.5) > Number() && static_cast<Number>(0.5) < static_cast<Number>(1)) {
    return tracer_arg_double("", static_cast<double>(value));
  }
  return value > Number() ? tracer_arg_uint("", static_cast<uint64_t>(value))
                          : tracer_arg_int("", static_cast<int64_t>(value));
}
}
#define TRACER_NUMBER_(value) tracer_arg_number(value)
#define TRACER_EXTERN_ extern "C"
#else
#define TRACER_NUMBER_(value)                                  \
  __extension__ _Generic((value) + 0, float                    \
                         : tracer_arg_double, double           \
                         : tracer_arg_double, long double      \
                         : tracer_arg_double, unsigned long    \
                         : tracer_arg_uint, unsigned long long \
                         : tracer_arg_uint, default            \
                         : tracer_arg_int)("", value)
#define TRACER_EXTERN_ extern
#endif

#ifdef TRACER_DISABLE

/* The arguments are still compiled, so a disabled build finds the same mistakes. */
#define TRACER_PLAIN_(kind, category, name) ((void)sizeof("" category "" name ""))
#define TRACER_ARGS_(kind, category, name, dynamic_name, id, ...)            \
  do {                                                                       \
    if (0) {                                                                 \
      const tracer_arg tracer_args_[] = {__VA_ARGS__};                       \
      tracer_ignore("" category "" name "", dynamic_name, id, tracer_args_); \
    }                                                                        \
  } while (0)
#define TRACER_STUB_(definition)                                                            \
  _Pragma("GCC diagnostic push")                                                            \
      _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") static __inline__ definition \
          _Pragma("GCC diagnostic pop")
#define TRACER_FUNCTION_(type, name, parameters) TRACER_STUB_(type name parameters { return 0; })
#define TRACER_PROCEDURE_(name, parameters) TRACER_STUB_(void name parameters{})
TRACER_PROCEDURE_(tracer_ignore,
                  (const char* site, const char* name, uint64_t id, const tracer_arg* args))

#else

#include "tracer/inline_abi.h"

#define TRACER_FUNCTION_(type, name, parameters) \
  TRACER_EXTERN_ __attribute__((visibility("default"), nothrow)) type name parameters;
#define TRACER_PROCEDURE_(name, parameters) TRACER_FUNCTION_(void, name, parameters)

/* Initial-exec, because the other models may allocate, which a signal handler must not. */
TRACER_EXTERN_ __thread tracer_thread tracer_this_thread
    __attribute__((visibility("default"), tls_model("initial-exec")));

/* Registers the site, looks for a daemon if that is due, and says whether the site records. */
TRACER_FUNCTION_(int, tracer_site_poll, (tracer_site * site))
TRACER_PROCEDURE_(tracer_site_emit, (tracer_site * site, int kind, const char* dynamic_name,
                                     uint64_t id, const tracer_arg* args, size_t count))

#define TRACER_INLINE_ static __inline__ __attribute__((always_inline))

TRACER_INLINE_ int tracer_site_enabled(tracer_site* site, int kind) {
  /* Pairs with the library's store of `gate`, which follows the site's other fields. */
  const uint8_t* gate = __atomic_load_n(&site->gate, __ATOMIC_ACQUIRE);
  const uint8_t state = __atomic_load_n(gate, __ATOMIC_RELAXED);
  if (__builtin_expect(state == TRACER_ABI_GATE_OFF || state == TRACER_ABI_GATE_GUESSED_OFF, 1)) {
    if (__builtin_expect(--tracer_this_thread.countdown[kind == TRACER_EMIT_END] >= 0, 1)) return 0;
  } else if (__builtin_expect(state != TRACER_ABI_GATE_UNSET, 1)) {
    return 1;
  }
  return tracer_site_poll(site);
}

/* Appends a short record. Returns 0, having written nothing, if the library has to do it. */
TRACER_INLINE_ int tracer_write_short(uint32_t name_id, int kind) {
  tracer_cursor* cursor = tracer_this_thread.cursor;
  uint64_t used, delta;
  int fits;
  if (__builtin_expect(!cursor || cursor->busy || !name_id, 0)) return 0;
  cursor->busy = tracer_abi_stack_pointer();
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  used = cursor->used;
  delta = tracer_abi_ticks() - cursor->last_tick;
  fits = used < cursor->limit && delta >> 32 == 0;
  if (__builtin_expect(fits, 1)) {
    uint64_t* chunk = cursor->chunk;
    chunk[used] = delta << 32 | name_id << 8 | (uint32_t)kind;
    /* Pairs with the daemon's load of the chunk's head. */
    __atomic_store_n(chunk, used + 1, __ATOMIC_RELEASE);
    cursor->used = used + 1;
    cursor->last_tick += delta;
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cursor->busy = 0;
  return fits;
}

TRACER_INLINE_ void tracer_site_write(tracer_site* site, int kind) {
  if (!tracer_write_short(__atomic_load_n(&site->name_id, __ATOMIC_RELAXED), kind)) {
    tracer_site_emit(site, kind, NULL, 0, NULL, 0);
  }
}

/* The empty strings refuse anything but a literal. The gate starts at a zero byte: unset. */
#define TRACER_SITE_(variable, category, name) \
  static tracer_site variable = {(const uint8_t*)"", 0, 0, "" category "", "" name ""}

#define TRACER_PLAIN_(kind, category, name)                       \
  do {                                                            \
    TRACER_SITE_(tracer_site_, category, name);                   \
    if (tracer_site_enabled(&tracer_site_, TRACER_EMIT_##kind)) { \
      tracer_site_write(&tracer_site_, TRACER_EMIT_##kind);       \
    }                                                             \
  } while (0)

#define TRACER_ARGS_(kind, category, name, dynamic_name, id, ...)                          \
  do {                                                                                     \
    TRACER_SITE_(tracer_site_, category, name);                                            \
    if (tracer_site_enabled(&tracer_site_, TRACER_EMIT_##kind)) {                          \
      TRACER_EMIT_ARGS_(&tracer_site_, TRACER_EMIT_##kind, dynamic_name, id, __VA_ARGS__); \
    }                                                                                      \
  } while (0)

/* One expression, so that temporaries such as std::string(...).c_str() outlive the call. */
#ifdef __cplusplus
extern "C++" {
template <size_t kCount>
inline void tracer_site_emit_all(tracer_site* site, int kind, const char* dynamic_name, uint64_t id,
                                 const tracer_arg (&args)[kCount]) {
  tracer_site_emit(site, kind, dynamic_name, id, args, kCount);
}
}
#define TRACER_EMIT_ARGS_(site, kind, dynamic_name, id, ...) \
  tracer_site_emit_all(site, kind, dynamic_name, id, {__VA_ARGS__})
#else
#define TRACER_EMIT_ARGS_(site, kind, dynamic_name, id, ...)                        \
  tracer_site_emit(site, kind, dynamic_name, id, (const tracer_arg[]){__VA_ARGS__}, \
                   sizeof((const tracer_arg[]){__VA_ARGS__}) / sizeof(tracer_arg))
#endif

#endif /* TRACER_DISABLE */

#endif /* TRACER_DETAIL_H_ */
