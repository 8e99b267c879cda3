/* Keeps its latest tasks with Atrace, and saves them when one times out. Link with -lascend_trace.
 */
#include <atrace_pub.h>

struct task {
  uint32_t id;
  uint16_t stream;
  uint8_t flags;
  char kernel[9];
};

int main(void) {
  TraceStructEntry* entry = AtraceStructEntryCreate("task");
  AtraceStructItemFieldSet(entry, "id", TRACE_STRUCT_FIELD_TYPE_UINT32, TRACE_STRUCT_SHOW_MODE_DEC,
                           4);
  AtraceStructItemFieldSet(entry, "stream", TRACE_STRUCT_FIELD_TYPE_UINT16,
                           TRACE_STRUCT_SHOW_MODE_HEX, 2);
  AtraceStructItemFieldSet(entry, "flags", TRACE_STRUCT_FIELD_TYPE_UINT8,
                           TRACE_STRUCT_SHOW_MODE_BIN, 1);
  AtraceStructItemArraySet(entry, "kernel", TRACE_STRUCT_ARRAY_TYPE_CHAR,
                           TRACE_STRUCT_SHOW_MODE_CHAR, 9);
  TraceAttr attr = {.msgNum = 4};
  AtraceStructSetAttr(entry, 0, &attr);
  const TraHandle tasks = AtraceCreateWithAttr(TRACER_TYPE_SCHEDULE, "runtime", &attr);
  AtraceStructEntryDestroy(entry);

  const TraEventHandle timeout = AtraceEventCreate("timeout");
  AtraceEventBindTrace(timeout, tasks);
  for (uint32_t id = 0; id < 10; ++id) {
    const struct task task = {id, 31, 5, "matmul"};
    AtraceSubmit(tasks, &task, sizeof(task));
  }
  return AtraceEventReportSync(timeout) == TRACE_SUCCESS ? 0 : 1;
}
