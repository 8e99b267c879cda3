/* A Level Zero tool that counts calls of zeDeviceGet with a prologue and an epilogue.
 *
 *   cc zet_tool.c $(pkg-config --cflags --libs tracer) -ltracer_zet -lze_loader -o zet_tool */
#include <stdio.h>
#include <tracer/zet_tracing.h>

static void before(ze_device_get_params_t* params, ze_result_t result, void* calls, void** slot) {
  (void)result;
  ++*(int*)calls;
  *slot = *params->ppCount; /* goes on to this call's epilogue */
}

static void after(ze_device_get_params_t* params, ze_result_t result, void* calls, void** slot) {
  (void)params;
  printf("call %d gave %d, with %u devices\n", *(int*)calls, result, *(uint32_t*)*slot);
}

int main(void) {
  uint32_t count = 1;
  ze_driver_handle_t driver = NULL;
  if (zeInit(0) != ZE_RESULT_SUCCESS || zeDriverGet(&count, &driver) != ZE_RESULT_SUCCESS) return 1;

  int calls = 0;
  const zet_tracer_desc_t desc = {ZET_TRACER_DESC_VERSION_CURRENT, &calls};
  zet_tracer_handle_t tracer = NULL;
  zet_core_callbacks_t prologues = {.Device.pfnGetCb = before};
  zet_core_callbacks_t epilogues = {.Device.pfnGetCb = after};
  if (zetTracerCreate(driver, &desc, &tracer) != ZE_RESULT_SUCCESS) return 1;
  zetTracerSetPrologues(tracer, &prologues);
  zetTracerSetEpilogues(tracer, &epilogues);

  for (int round = 0; round < 3; ++round) {
    zetTracerSetEnabled(tracer, round == 1);
    count = 0;
    zeDeviceGet(driver, &count, NULL);
  }
  return zetTracerDestroy(tracer) == ZE_RESULT_SUCCESS ? 0 : 1;
}
