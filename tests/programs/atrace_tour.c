/* Plays the scene that its argument names. */
#include <atrace_api.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

static TraStatus say(TraHandle handle, const char* text) {
  return AtraceSubmit(handle, text, strlen(text));
}

static TraHandle sized(const char* name, uint16_t count, uint16_t size, bool exit_save) {
  const TraceAttr attr = {.exitSave = exit_save, .msgNum = count, .msgSize = size};
  return AtraceCreateWithAttr(TRACER_TYPE_SCHEDULE, name, &attr);
}

static void refusals(void) {
  EXPECT(AtraceCreate(TRACER_TYPE_MAX, "a"), -1);
  EXPECT(AtraceCreate(0, NULL), -1);
  EXPECT(AtraceCreate(0, "a name that has thirty-two bytes"), -1);
  EXPECT(AtraceCreateWithAttr(0, "a", NULL), -1);
  EXPECT(sized("a", 1025, 64, false), -1);
  EXPECT(sized("a", 1, 63, false), -1);
  EXPECT(sized("a", 513, 113, false), -1);
  const TraHandle stale = AtraceCreate(0, "a");
  AtraceDestroy(stale);
  const TraHandle live = AtraceCreate(0, "a");
  const TraEventHandle event = AtraceEventCreate("e");
  const TraHandle bad[] = {stale, 0, -1, 0x7fff12345678, INTPTR_MAX};
  for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); ++i) {
    EXPECT(say(bad[i], "x"), TRACE_FAILURE);
    EXPECT(AtraceEventBindTrace(event, bad[i]), TRACE_INVALID_PARAM);
    EXPECT(AtraceEventBindTrace(bad[i], live), TRACE_INVALID_PARAM);
    EXPECT(AtraceEventReport(bad[i]), TRACE_FAILURE);
    AtraceDestroy(bad[i]);
    AtraceEventDestroy(bad[i]);
  }
  EXPECT(AtraceGetHandle(0, "a"), live);
  EXPECT(AtraceSubmit(live, NULL, 1), TRACE_INVALID_PARAM);
  EXPECT(AtraceSave(TRACER_TYPE_MAX, true), TRACE_INVALID_PARAM);
  EXPECT(AtraceEventCreate("e"), -1);
  EXPECT(AtraceEventCreate("trace_inner_event"), -1);
  EXPECT(AtraceEventGetHandle("e"), event);
  EXPECT(AtraceEventSetAttr(event, NULL), TRACE_INVALID_PARAM);
  for (int i = 0; i < 6; ++i) EXPECT(AtraceEventBindTrace(event, live), i < 5 ? 0 : -1);
  EXPECT(AtraceSetGlobalAttr(NULL), TRACE_FAILURE);
  EXPECT(AtraceReportStart(0), TRACE_UNSUPPORTED);

  TRACE_STRUCT_DEFINE_ENTRY(entry);
  TRACE_STRUCT_DEFINE_FIELD_INT32(entry, number);
  TraceAttr attr = {0};
  TRACE_STRUCT_SET_ATTR(entry, 0, &attr);
  EXPECT(AtraceCreateWithAttr(0, "b", &attr) > 0, 1);
  EXPECT(AtraceCreateWithAttr(0, "b", &attr), -1);
  TRACE_STRUCT_UNDEFINE_ENTRY(entry);
  AtraceStructEntryDestroy(NULL);
  for (int i = 2; i <= 100; ++i) EXPECT(AtraceCreate(0, "c") > 0, i < 100);
}

static void texts(void) {
  const TraHandle handle = sized("log", 3, 64, false);
  const char* lines[] = {"lost", "one", "two\n", "three",
                         "0123456789012345678901234567890123456789012345678901234567890123456789"};
  for (int i = 0; i < 5; ++i) EXPECT(say(handle, lines[i]), 0);
  AtraceCreate(0, "empty");
  say(AtraceCreate(TRACER_TYPE_PROGRESS, "../up"), "progress");
  say(AtraceCreate(TRACER_TYPE_STATISTICS, "sums"), "statistics");
  if (fork() == 0) exit(AtraceSave(0, true));
  wait(NULL);
  for (int type = 0; type < 3; ++type) EXPECT(AtraceSave(type, type == 0), 0);
}

static void exit_saves(void) {
  const TraHandle first = sized("twice", 0, 0, true);
  say(first, "first");
  AtraceDestroy(first);
  const TraHandle second = sized("twice", 0, 0, true);
  say(second, "second");
  AtraceDestroy(second);
  say(sized("live", 0, 0, true), "live");
  say(sized("unsaved", 0, 0, false), "unsaved");
}

static void reports(void) {
  const TraHandle handle = AtraceCreate(0, "log");
  const TraEventHandle event = AtraceEventCreate("fault");
  const TraceEventAttr attr = {.limitedNum = 12};
  AtraceEventSetAttr(event, &attr);
  AtraceEventBindTrace(event, handle);
  for (int i = 0; i < 20; ++i) {
    say(handle, "x");
    EXPECT(AtraceEventReportSync(event), 0);
  }
}

static void failed_save(void) {
  say(AtraceCreate(0, "log"), "x");
  EXPECT(AtraceSave(0, true), TRACE_FAILURE);
}

static void killed(void) {
  say(AtraceCreate(0, "log"), "last words");
  raise(SIGKILL);
}

static void* churn(void* letter) {
  char line[100];
  for (size_t i = 0; i < sizeof(line); ++i) line[i] = *(char*)letter;
  for (int i = 0; i < 20000; ++i) {
    EXPECT(AtraceSubmit(AtraceGetHandle(0, "shared"), line, sizeof(line)), 0);
    AtraceSubmit(AtraceGetHandle(TRACER_TYPE_PROGRESS, "brief"), line, sizeof(line));
    if (i % 100 == 0) AtraceDestroy(AtraceCreate(TRACER_TYPE_PROGRESS, "brief"));
    if (i % 5000 == 4999) EXPECT(AtraceSave(0, false), 0);
  }
  return NULL;
}

static void threads(void) {
  AtraceCreate(0, "shared");
  pthread_t ids[4];
  for (int i = 0; i < 4; ++i) pthread_create(&ids[i], NULL, churn, &"abcd"[i]);
  for (int i = 0; i < 4; ++i) pthread_join(ids[i], NULL);
}

int main(int argc, char** argv) {
  SCENE(refusals);
  SCENE(texts);
  SCENE(exit_saves);
  SCENE(reports);
  SCENE(failed_save);
  SCENE(killed);
  SCENE(threads);
  return 0;
}
