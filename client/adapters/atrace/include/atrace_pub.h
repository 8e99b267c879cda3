/* Atrace: each handle keeps its latest records in memory, and a save writes them to files.
 * Link with -lascend_trace. Everything is thread-safe. Names have at most 31 bytes. */
#ifndef ATRACE_PUB_H
#define ATRACE_PUB_H

#include "atrace_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These give TRACE_INVALID_HANDLE on failure. At most 100 handles live at once. */
TRACE_EXPORT TraHandle AtraceCreate(TracerType tracerType, const char* objName);
TRACE_EXPORT TraHandle AtraceCreateWithAttr(TracerType tracerType, const char* objName,
                                            const TraceAttr* attr);
TRACE_EXPORT TraHandle AtraceGetHandle(TracerType tracerType, const char* objName);
TRACE_EXPORT void AtraceDestroy(TraHandle handle);

/* Overwrites the oldest record. What is longer than msgSize is cut. AtraceSubmit is type 0. */
TRACE_EXPORT TraStatus AtraceSubmit(TraHandle handle, const void* buffer, uint32_t bufSize);
TRACE_EXPORT TraStatus AtraceSubmitByType(TraHandle handle, uint8_t bufferType, const void* buffer,
                                          uint32_t bufSize);

/* Writes the records of that type's handles as they are now, and keeps them. Without `syncFlag` a
 * thread does the writing. A failure is printed, and also returned if it was waited for. */
TRACE_EXPORT TraStatus AtraceSave(TracerType tracerType, bool syncFlag);

/* Fields are packed in the order in which they are set, and `len` counts bytes. */
TRACE_EXPORT TraceStructEntry* AtraceStructEntryCreate(const char* name);
TRACE_EXPORT void AtraceStructEntryDestroy(TraceStructEntry* en);
TRACE_EXPORT void AtraceStructItemFieldSet(TraceStructEntry* en, const char* item, uint8_t type,
                                           uint8_t mode, uint16_t len);
TRACE_EXPORT void AtraceStructItemArraySet(TraceStructEntry* en, const char* item, uint8_t type,
                                           uint8_t mode, uint16_t len);
TRACE_EXPORT void AtraceStructSetAttr(TraceStructEntry* en, uint8_t type, TraceAttr* attr);

/* A report saves the up to 5 handles that are bound to the event, and fires a trigger of its name.
 */
TRACE_EXPORT TraEventHandle AtraceEventCreate(const char* eventName);
TRACE_EXPORT TraEventHandle AtraceEventGetHandle(const char* eventName);
TRACE_EXPORT void AtraceEventDestroy(TraEventHandle eventHandle);
TRACE_EXPORT TraStatus AtraceEventBindTrace(TraEventHandle eventHandle, TraHandle handle);
TRACE_EXPORT TraStatus AtraceEventSetAttr(TraEventHandle eventHandle, const TraceEventAttr* attr);
TRACE_EXPORT TraStatus AtraceEventReportSync(TraEventHandle eventHandle);

TRACE_EXPORT TraStatus AtraceSetGlobalAttr(const TraceGlobalAttr* attr);

#ifdef __cplusplus
}
#endif

#endif /* ATRACE_PUB_H */
