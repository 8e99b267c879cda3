/* Loads the adapter when, and only if, the program has initialised Level Zero.
 *
 * A program may reach zeInit through dlsym, past any preloaded copy. But the loader fills its own
 * table through the exported zeGetGlobalProcAddrTable, so that is what this stands in for. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <level_zero/ze_ddi.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* zeInitDrivers follows zeInit in the table from version 1.10. */
typedef ze_result_t (*InitDrivers)(uint32_t* count, ze_driver_handle_t* drivers, void* description);
struct Table {
  ze_pfnInit_t init;
  InitDrivers init_drivers;
};

static struct Table loader;

static void LoadAdapter(void) {
  Dl_info self;
  char path[PATH_MAX];
  dladdr(&loader, &self);
  const int length = (int)(strlen(self.dli_fname) - strlen("_hook.so"));
  snprintf(path, sizeof(path), "%.*s.so", length, self.dli_fname);
  void* adapter = dlopen(path, RTLD_LAZY);
  if (adapter == NULL) {
    fprintf(stderr, "tracer: Level Zero is not traced: %s\n", dlerror());
    return;
  }
  ((void (*)(void))dlsym(adapter, "tracer_attach_level_zero"))();
}

static ze_result_t Attach(ze_result_t result) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (result == ZE_RESULT_SUCCESS) pthread_once(&once, LoadAdapter);
  return result;
}

static ze_result_t Init(ze_init_flags_t flags) { return Attach(loader.init(flags)); }

static ze_result_t InitAll(uint32_t* count, ze_driver_handle_t* drivers, void* description) {
  return Attach(loader.init_drivers(count, drivers, description));
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t* pDdiTable) {
  void* library = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const ze_pfnGetGlobalProcAddrTable_t fill =
      (ze_pfnGetGlobalProcAddrTable_t)dlsym(library != NULL ? library : RTLD_NEXT, __func__);
  const ze_result_t result =
      fill == NULL ? ZE_RESULT_ERROR_UNINITIALIZED : fill(version, pDdiTable);
  if (result != ZE_RESULT_SUCCESS) return result;
  struct Table* table = (struct Table*)pDdiTable;
  if (table->init != NULL && table->init != Init) {
    loader.init = table->init;
    table->init = Init;
  }
  if (version >= ZE_MAKE_VERSION(1, 10) && table->init_drivers != NULL &&
      table->init_drivers != InitAll) {
    loader.init_drivers = table->init_drivers;
    table->init_drivers = InitAll;
  }
  return result;
}
