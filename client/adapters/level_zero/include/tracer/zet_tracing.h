/* Level Zero's original API tracer, over the installed loader's tracing layer. Link with
 * -ltracer_zet -lze_loader. The callback table is the installed header's. All are thread-safe, and
 * a null handle, table or descriptor gives ZE_RESULT_ERROR_INVALID_ARGUMENT. */
#ifndef TRACER_ZET_TRACING_H_
#define TRACER_ZET_TRACING_H_

#include <level_zero/zet_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct _zet_tracer_handle_t* zet_tracer_handle_t;

typedef enum zet_tracer_desc_version_t {
  ZET_TRACER_DESC_VERSION_CURRENT = ZE_MAKE_VERSION(0, 91)
} zet_tracer_desc_version_t;

typedef struct zet_tracer_desc_t {
  zet_tracer_desc_version_t version;
  void* pUserData; /* passed to each callback */
} zet_tracer_desc_t;

/* Call zeInit first. The tracer starts disabled, and sees every driver's calls. An older
 * `version` gives ZE_RESULT_ERROR_UNKNOWN. */
ze_result_t zetTracerCreate(zet_driver_handle_t hDriver, const zet_tracer_desc_t* desc,
                            zet_tracer_handle_t* phTracer);

/* The tracer must be disabled. Waits for callbacks that are under way. */
ze_result_t zetTracerDestroy(zet_tracer_handle_t hTracer);

/* The table is copied. The tracer must be disabled. */
ze_result_t zetTracerSetPrologues(zet_tracer_handle_t hTracer, zet_core_callbacks_t* pCoreCbs);
ze_result_t zetTracerSetEpilogues(zet_tracer_handle_t hTracer, zet_core_callbacks_t* pCoreCbs);

ze_result_t zetTracerSetEnabled(zet_tracer_handle_t hTracer, ze_bool_t enable);

#ifdef __cplusplus
}
#endif

#endif /* TRACER_ZET_TRACING_H_ */
