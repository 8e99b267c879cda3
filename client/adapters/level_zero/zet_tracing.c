#include "tracer/zet_tracing.h"

#include <level_zero/layers/zel_tracing_api.h>
#include <stdlib.h>

/* The loader reads this in zeInit. Without it, newer ones accept a tracer and never call it. */
__attribute__((constructor)) static void EnableTracingLayer(void) {
  setenv("ZE_ENABLE_TRACING_LAYER", "1", 0);
}

ze_result_t zetTracerCreate(zet_driver_handle_t hDriver, const zet_tracer_desc_t* desc,
                            zet_tracer_handle_t* phTracer) {
  (void)hDriver;
  if (desc == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  if (desc->version < ZET_TRACER_DESC_VERSION_CURRENT) return ZE_RESULT_ERROR_UNKNOWN;
  if (phTracer == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  const zel_tracer_desc_t layer_desc = {ZEL_STRUCTURE_TYPE_TRACER_DESC, NULL, desc->pUserData};
  return zelTracerCreate(&layer_desc, (zel_tracer_handle_t*)phTracer);
}

ze_result_t zetTracerDestroy(zet_tracer_handle_t hTracer) {
  if (hTracer == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return zelTracerDestroy((zel_tracer_handle_t)hTracer);
}

ze_result_t zetTracerSetPrologues(zet_tracer_handle_t hTracer, zet_core_callbacks_t* pCoreCbs) {
  if (hTracer == NULL || pCoreCbs == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return zelTracerSetPrologues((zel_tracer_handle_t)hTracer, pCoreCbs);
}

ze_result_t zetTracerSetEpilogues(zet_tracer_handle_t hTracer, zet_core_callbacks_t* pCoreCbs) {
  if (hTracer == NULL || pCoreCbs == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return zelTracerSetEpilogues((zel_tracer_handle_t)hTracer, pCoreCbs);
}

ze_result_t zetTracerSetEnabled(zet_tracer_handle_t hTracer, ze_bool_t enable) {
  if (hTracer == NULL) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return zelTracerSetEnabled((zel_tracer_handle_t)hTracer, enable);
}
