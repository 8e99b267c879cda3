/* The rest of Atrace: struct entries on the stack, and calls for Ascend's own devices. */
#ifndef ATRACE_API_H
#define ATRACE_API_H

#include "atrace_pub.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For an entry's `list`. AtraceStructEntryExit() frees that, and not the entry. */
TRACE_EXPORT void* AtraceStructEntryListInit(void);
TRACE_EXPORT void AtraceStructEntryName(TraceStructEntry* entry, const char* name);
TRACE_EXPORT void AtraceStructItemSet(TraceStructEntry* entry, const char* name, uint8_t type,
                                      uint8_t mode, uint16_t length);
TRACE_EXPORT void AtraceStructEntryExit(TraceStructEntry* entry);

/* The same as AtraceEventReportSync(). */
TRACE_EXPORT TraStatus AtraceEventReport(TraEventHandle eventHandle);

/* There is no NPU and there are no stack dumps, so these give TRACE_UNSUPPORTED. */
TRACE_EXPORT TraStatus AtraceReportStart(int32_t devId);
TRACE_EXPORT void AtraceReportStop(int32_t devId);
TRACE_EXPORT TraStatus AtraceStackcoreParse(const char* filePath, uint32_t len);

#ifdef __cplusplus
}
#endif

#define TRACE_STRUCT_DEFINE_ENTRY(en) TraceStructEntry en = {"", AtraceStructEntryListInit()}
#define TRACE_STRUCT_UNDEFINE_ENTRY(en) AtraceStructEntryExit(&(en))
#define TRACE_STRUCT_DEFINE_ENTRY_NAME(en, name) AtraceStructEntryName(&(en), name)
#define TRACE_STRUCT_SET_ATTR(en, type, attr) AtraceStructSetAttr(&(en), type, attr)

#define TRACE_ITEM_(en, item, type, mode, bytes) \
  AtraceStructItemSet(&(en), item, TRACE_STRUCT_##type, mode, bytes)
#define TRACE_STRUCT_DEFINE_FIELD_INT8(en, item) TRACE_ITEM_(en, #item, FIELD_TYPE_INT8, 0, 1)
#define TRACE_STRUCT_DEFINE_FIELD_UINT8(en, item, mode) \
  TRACE_ITEM_(en, #item, FIELD_TYPE_UINT8, mode, 1)
#define TRACE_STRUCT_DEFINE_ARRAY_INT8(en, item, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_INT8, 0, len)
#define TRACE_STRUCT_DEFINE_ARRAY_UINT8(en, item, mode, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_UINT8, mode, len)
#define TRACE_STRUCT_DEFINE_FIELD_INT16(en, item) TRACE_ITEM_(en, #item, FIELD_TYPE_INT16, 0, 2)
#define TRACE_STRUCT_DEFINE_FIELD_UINT16(en, item, mode) \
  TRACE_ITEM_(en, #item, FIELD_TYPE_UINT16, mode, 2)
#define TRACE_STRUCT_DEFINE_ARRAY_INT16(en, item, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_INT16, 0, len)
#define TRACE_STRUCT_DEFINE_ARRAY_UINT16(en, item, mode, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_UINT16, mode, len)
#define TRACE_STRUCT_DEFINE_FIELD_INT32(en, item) TRACE_ITEM_(en, #item, FIELD_TYPE_INT32, 0, 4)
#define TRACE_STRUCT_DEFINE_FIELD_UINT32(en, item, mode) \
  TRACE_ITEM_(en, #item, FIELD_TYPE_UINT32, mode, 4)
#define TRACE_STRUCT_DEFINE_ARRAY_INT32(en, item, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_INT32, 0, len)
#define TRACE_STRUCT_DEFINE_ARRAY_UINT32(en, item, mode, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_UINT32, mode, len)
#define TRACE_STRUCT_DEFINE_FIELD_INT64(en, item) TRACE_ITEM_(en, #item, FIELD_TYPE_INT64, 0, 8)
#define TRACE_STRUCT_DEFINE_FIELD_UINT64(en, item, mode) \
  TRACE_ITEM_(en, #item, FIELD_TYPE_UINT64, mode, 8)
#define TRACE_STRUCT_DEFINE_ARRAY_INT64(en, item, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_INT64, 0, len)
#define TRACE_STRUCT_DEFINE_ARRAY_UINT64(en, item, mode, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_UINT64, mode, len)
#define TRACE_STRUCT_DEFINE_FIELD_CHAR(en, item) TRACE_ITEM_(en, #item, FIELD_TYPE_CHAR, 3, 1)
#define TRACE_STRUCT_DEFINE_ARRAY_CHAR(en, item, len) \
  TRACE_ITEM_(en, #item, ARRAY_TYPE_CHAR, 3, len)

#endif /* ATRACE_API_H */
