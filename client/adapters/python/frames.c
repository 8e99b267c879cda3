#include "client/adapters/python/frames.h"

typedef enum { kFunction, kContextManager, kGenerator, kCoroutine } Kind;

/* inspect.CO_GENERATOR, and inspect.CO_COROUTINE with the two after it. */
enum { kGeneratorFlag = 0x20, kCoroutineFlags = 0x80 | 0x100 | 0x200 };

static Kind Classify(PyObject* code) {
  static const char* const kPassingOn[] = {"__enter__", "__exit__", "enter_context"};
  PyObject* flags = PyObject_GetAttrString(code, "co_flags");
  PyObject* name = flags == NULL ? NULL : PyObject_GetAttrString(code, "co_name");
  const long bits = name == NULL ? 0 : PyLong_AsLong(flags);
  Kind kind = bits & kCoroutineFlags ? kCoroutine : bits & kGeneratorFlag ? kGenerator : kFunction;
  for (size_t i = 0; name != NULL && i < sizeof(kPassingOn) / sizeof(*kPassingOn); ++i) {
    if (PyUnicode_CompareWithASCIIString(name, kPassingOn[i]) == 0) kind = kContextManager;
  }
  Py_DecRef(flags);
  Py_DecRef(name);
  PyErr_Clear();
  return kind;
}

static Kind KindOf(PyFrameObject* frame) {
  static struct {
    PyObject* code;
    Kind kind;
  } recent[1024];
  if (frame == NULL) return kFunction;
  PyObject* code = (PyObject*)PyFrame_GetCode(frame);
  const size_t slot = (uintptr_t)code * 0x9e3779b97f4a7c15 >> 54;
  const Kind kind = recent[slot].code == code ? recent[slot].kind : Classify(code);
  PyObject* old = recent[slot].code;
  recent[slot].code = code;
  recent[slot].kind = kind;
  Py_XDECREF(old);
  return kind;
}

/* Borrowed: a frame that is running keeps its caller's alive. */
static PyFrameObject* Caller(PyFrameObject* frame) {
  PyObject* back = PyObject_GetAttrString((PyObject*)frame, "f_back");
  if (back == NULL) PyErr_Clear();
  Py_DecRef(back);
  return back == Py_None ? NULL : (PyFrameObject*)back;
}

uintptr_t SuspendableFrame(void) {
  PyFrameObject* innermost_generator = NULL;
  for (PyFrameObject* frame = PyEval_GetFrame();;) {
    const Kind kind = KindOf(frame);
    if (kind == kFunction) return 0;
    if (kind == kGenerator && innermost_generator == NULL) innermost_generator = frame;
    PyFrameObject* caller = kind == kCoroutine ? NULL : Caller(frame);
    /* A generator under @contextmanager is suspended only for its user's block. */
    if (kind != kContextManager && KindOf(caller) != kContextManager)
      return (uintptr_t)(innermost_generator != NULL ? innermost_generator : frame);
    frame = caller;
  }
}
