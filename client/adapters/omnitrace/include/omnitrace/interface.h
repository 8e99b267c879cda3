/* omnitrace and its later self, rocprofiler-systems, differ only in their prefix. Include
 * <omnitrace/user.h> or <rocprofiler-systems/user.h>, not this. */
#ifndef TRACER_OMNITRACE_INTERFACE_H_
#define TRACER_OMNITRACE_INTERFACE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TRACER_OMNI_ extern "C" __attribute__((visibility("default")))
#else
#define TRACER_OMNI_ extern __attribute__((visibility("default")))
#endif

typedef struct tracer_omni_annotation {
  const char* name;
  uintptr_t type; /* one of the VALUE_ constants */
  void* value;    /* points at the number; for CSTR and VOID_P, is the value itself */
} tracer_omni_annotation;

/* What the user_ functions call. They give ERROR_NO_BINDING where it is null. */
typedef struct tracer_omni_callbacks {
  int (*start_trace)(void);
  int (*stop_trace)(void);
  int (*start_thread_trace)(void);
  int (*stop_thread_trace)(void);
  int (*push_region)(const char*);
  int (*pop_region)(const char*);
  int (*progress)(const char*);
  int (*push_annotated_region)(const char*, tracer_omni_annotation*, size_t);
  int (*pop_annotated_region)(const char*, tracer_omni_annotation*, size_t);
  int (*annotated_progress)(const char*, tracer_omni_annotation*, size_t);
} tracer_omni_callbacks;

/* Does not compile if a layout differs from the original's. */
typedef char tracer_omni_layout_check_[sizeof(tracer_omni_annotation) == 24 &&
                                               offsetof(tracer_omni_annotation, value) == 16 &&
                                               sizeof(tracer_omni_callbacks) == 80
                                           ? 1
                                           : -1];

/* The first names of init, finalize, set_env and set_mpi. */
TRACER_OMNI_ void omnitrace_trace_init(const char* mode, bool is_rewrite, const char* program);
TRACER_OMNI_ void omnitrace_trace_finalize(void);
TRACER_OMNI_ void omnitrace_trace_set_env(const char* name, const char* value);
TRACER_OMNI_ void omnitrace_trace_set_mpi(bool use, bool attached);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TRACER_DECLARE_OMNITRACE_(p, P)                                                    \
  typedef tracer_omni_annotation p##_annotation_t;                                         \
  typedef tracer_omni_callbacks p##_user_callbacks_t;                                      \
  enum {                                                                                   \
    P##_USER_SUCCESS,                                                                      \
    P##_USER_ERROR_NO_BINDING,                                                             \
    P##_USER_ERROR_BAD_VALUE,                                                              \
    P##_USER_ERROR_INVALID_CATEGORY,                                                       \
    P##_USER_ERROR_INTERNAL                                                                \
  };                                                                                       \
  enum {                                                                                   \
    P##_VALUE_NONE,                                                                        \
    P##_VALUE_CSTR,                                                                        \
    P##_VALUE_SIZE_T,                                                                      \
    P##_VALUE_INT64,                                                                       \
    P##_VALUE_UINT64,                                                                      \
    P##_VALUE_FLOAT64,                                                                     \
    P##_VALUE_VOID_P,                                                                      \
    P##_VALUE_INT32,                                                                       \
    P##_VALUE_UINT32,                                                                      \
    P##_VALUE_FLOAT32,                                                                     \
    P##_VALUE_INT16,                                                                       \
    P##_VALUE_UINT16                                                                       \
  };                                                                                       \
  /* UNION takes the members that are not null, and INTERSECT clears those that differ. */ \
  enum { P##_USER_UNION_CONFIG, P##_USER_REPLACE_CONFIG, P##_USER_INTERSECT_CONFIG };      \
  typedef int p##_user_configure_mode_t;                                                   \
                                                                                           \
  /* For instrumenters. Only the first init acts, and a first push implies it. */          \
  TRACER_OMNI_ void p##_init(const char* mode, bool is_rewrite, const char* program);      \
  TRACER_OMNI_ void p##_init_library(void);                                                \
  TRACER_OMNI_ void p##_init_tooling(void);                                                \
  /* Writes the file, as exit does. Nothing is recorded afterwards. */                     \
  TRACER_OMNI_ void p##_finalize(void);                                                    \
  /* Keeps a value that is already set. */                                                 \
  TRACER_OMNI_ void p##_set_env(const char* name, const char* value);                      \
  TRACER_OMNI_ void p##_set_mpi(bool use, bool attached);                                  \
  /* A pop closes the thread's newest region, whatever its name. */                        \
  TRACER_OMNI_ void p##_push_trace(const char* name);                                      \
  TRACER_OMNI_ void p##_pop_trace(const char* name);                                       \
  TRACER_OMNI_ int p##_push_region(const char* name);                                      \
  TRACER_OMNI_ int p##_pop_region(const char* name);                                       \
  TRACER_OMNI_ void p##_progress(const char* name);                                        \
                                                                                           \
  /* For programs. Start and stop gate push_trace only. */                                 \
  TRACER_OMNI_ int p##_user_start_trace(void);                                             \
  TRACER_OMNI_ int p##_user_stop_trace(void);                                              \
  TRACER_OMNI_ int p##_user_start_thread_trace(void);                                      \
  TRACER_OMNI_ int p##_user_stop_thread_trace(void);                                       \
  TRACER_OMNI_ int p##_user_push_region(const char* name);                                 \
  TRACER_OMNI_ int p##_user_pop_region(const char* name);                                  \
  TRACER_OMNI_ int p##_user_progress(const char* name);                                    \
  TRACER_OMNI_ int p##_user_push_annotated_region(const char*, p##_annotation_t*, size_t); \
  TRACER_OMNI_ int p##_user_pop_annotated_region(const char*, p##_annotation_t*, size_t);  \
  TRACER_OMNI_ int p##_user_annotated_progress(const char*, p##_annotation_t*, size_t);    \
  TRACER_OMNI_ int p##_user_get_callbacks(p##_user_callbacks_t* current);                  \
  TRACER_OMNI_ int p##_user_configure(int mode, p##_user_callbacks_t,                      \
                                      p##_user_callbacks_t* previous);                     \
  TRACER_OMNI_ const char* p##_user_error_string(int error);
/* NOLINTEND(bugprone-macro-parentheses) */

#define OMNITRACE_USER_CALLBACKS_INIT \
  { NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL }
#define ROCPROFSYS_USER_CALLBACKS_INIT OMNITRACE_USER_CALLBACKS_INIT

#endif /* TRACER_OMNITRACE_INTERFACE_H_ */
