/* A block in a plain function is a span on its thread's stack. One that can be suspended overlaps
 * others on that thread, so it is an asynchronous span. */
#include "client/adapters/python/span.h"

#include "client/adapters/python/frames.h"

typedef struct Span {
  PyObject head;
  tracer_category category;
  bool entered_unrecorded; /* ever: then a block that is left may be none of the open ones */
  PyObject* name;
  PyObject* keys; /* a tuple, or null; and likewise the values */
  PyObject* values;
  PyObject* open_ids; /* a set of its asynchronous spans' ids, or null */
} Span;

/* A thread's open blocks, newest first. Each holds its span. */
typedef struct Open {
  Span* span;
  struct Open* below;
  bool displaced; /* from the thread's stack: it goes on asynchronously, with its address as id */
} Open;

static __thread Open* newest __attribute__((tls_model("initial-exec")));
static Open* spare;
static PyTypeObject* span_type;

/* Returns false, having begun nothing, if it was interrupted. */
static bool Begin(Span* span, uint64_t async_id, bool with_arguments) {
  Arguments all;
  StartArguments(&all);
  NameThisThread(&all);
  const Py_ssize_t count = span->keys == NULL || !with_arguments ? 0 : PyTuple_Size(span->keys);
  for (Py_ssize_t i = 0; i < count && i < kMostArgs; ++i)
    AddArgument(&all, Utf8(&all, PyTuple_GetItem(span->keys, i), NULL),
                PyTuple_GetItem(span->values, i));
  const char* name = Utf8(&all, span->name, NULL);
  if (all.interruption[0] == NULL) {
    async_id != 0 ? tracer_async_begin(span->category, name, async_id, all.args, all.count)
                  : tracer_begin(span->category, name, all.args, all.count);
  }
  return ReleaseArguments(&all);
}

static void End(const Span* span, uint64_t async_id, PyObject* exception_type) {
  Arguments all;
  StartArguments(&all);
  if (exception_type != Py_None && exception_type != PyExc_GeneratorExit) {
    PyObject* name = PyObject_GetAttrString(exception_type, "__name__");
    name == NULL ? PyErr_Clear()
                 : AddArgument(&all, "exception", all.made[all.made_count++] = name);
  }
  async_id != 0 ? tracer_async_end(span->category, async_id, all.args, all.count)
                : tracer_end(span->category, all.args, all.count);
  ReleaseArguments(&all);
}

static uint64_t FirstId(const Span* span, uintptr_t frame) {
  return (frame * 0x9e3779b97f4a7c15 ^ (uintptr_t)span * 0xbf58476d1ce4e5b9) | (uint64_t)1 << 63;
}

/* Calls a function of the set API on the span's ids. Returns whether that gave 1. */
static bool WithId(const Span* span, int (*function)(PyObject*, PyObject*), uint64_t id) {
  PyObject* number = PyLong_FromUnsignedLongLong(id);
  const int result = number == NULL ? -1 : function(span->open_ids, number);
  Py_DecRef(number);
  if (result < 0) PyErr_Clear();
  return result == 1;
}

static PyObject* Enter(PyObject* self, PyObject* unused) {
  (void)unused;
  Span* span = (Span*)self;
  if (!tracer_enabled(span->category)) {
    span->entered_unrecorded = true;
    return Py_NewRef(self);
  }
  const uintptr_t frame = SuspendableFrame();
  if (frame != 0) {
    if (span->open_ids == NULL && (span->open_ids = PySet_New(NULL)) == NULL) return NULL;
    uint64_t id = FirstId(span, frame);
    while (WithId(span, PySet_Contains, id)) ++id;
    if (!Begin(span, id, true)) return NULL;
    WithId(span, PySet_Add, id);
    return Py_NewRef(self);
  }
  if (!Begin(span, 0, true)) return NULL;
  Open* open = spare != NULL ? spare : PyMem_Calloc(1, sizeof(Open));
  if (open == NULL) return PyErr_NoMemory();
  spare = open->below;
  *open = (Open){(Span*)Py_NewRef(self), newest, false};
  newest = open;
  return Py_NewRef(self);
}

static bool LeaveSuspendable(Span* span, PyObject* exception_type) {
  uint64_t id = FirstId(span, SuspendableFrame());
  if (!WithId(span, PySet_Contains, id)) return false;
  while (WithId(span, PySet_Contains, id + 1)) ++id;
  WithId(span, PySet_Discard, id);
  End(span, id, exception_type);
  return true;
}

static bool LeavePlain(Span* span, PyObject* exception_type) {
  Open** link = &newest;
  while (*link != NULL && (*link)->span != span) link = &(*link)->below;
  Open* open = *link;
  if (open == NULL) return false;
  *link = open->below;
  /* Greenlets leave blocks out of order, and an end would close the wrong span. */
  for (Open* above = newest; above != open->below && !open->displaced; above = above->below) {
    if (above->displaced || above->span->category != span->category) continue;
    above->displaced = true;
    End(above->span, 0, Py_None);
    Begin(above->span, (uintptr_t)above, false);
  }
  End(span, open->displaced ? (uintptr_t)open : 0, exception_type);
  open->below = spare;
  spare = open;
  Py_DECREF(span);
  return true;
}

/* For a block that is left from another frame than entered it, as ExitStack.close() does. */
static void LeaveOnlyOne(Span* span, PyObject* exception_type) {
  PyObject* id = !span->entered_unrecorded && PySet_Size(span->open_ids) == 1
                     ? PySet_Pop(span->open_ids)
                     : NULL;
  if (id != NULL) End(span, PyLong_AsUnsignedLongLong(id), exception_type);
  Py_DecRef(id);
}

static PyObject* Exit(PyObject* self, PyObject* const* args, Py_ssize_t count) {
  Span* span = (Span*)self;
  PyObject* exception_type = count == 0 ? Py_None : args[0];
  if (span->open_ids == NULL) {
    LeavePlain(span, exception_type);
  } else if (!LeaveSuspendable(span, exception_type) && !LeavePlain(span, exception_type)) {
    LeaveOnlyOne(span, exception_type);
  }
  Py_RETURN_NONE;
}

static PyObject* Decorate(PyObject* self, PyObject* args, PyObject* keywords) {
  (void)keywords;
  PyObject* function = NULL;
  if (!PyArg_UnpackTuple(args, "Span", 1, 1, &function)) return NULL;
  PyObject* module = PyImport_ImportModule("tracerd._decorators");
  PyObject* wrapper = module ? PyObject_CallMethod(module, "wrap", "OO", self, function) : NULL;
  Py_DecRef(module);
  return wrapper;
}

static int Traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(((Span*)self)->values);
  return 0;
}

static void Destroy(PyObject* self) {
  Span* span = (Span*)self;
  if (span->values != NULL) PyObject_GC_UnTrack(self);
  Py_DECREF(span->name);
  Py_XDECREF(span->keys);
  Py_XDECREF(span->values);
  Py_XDECREF(span->open_ids);
  PyObject_GC_Del(self);
  Py_DECREF(span_type);
}

PyObject* NewSpan(PyObject* module, PyObject* const* args, Py_ssize_t count, PyObject* keys) {
  (void)module;
  if (!CheckCall("span", args, count, 2)) return NULL;
  PyObject* values = keys == NULL ? NULL : PyTuple_New(PyTuple_Size(keys));
  Span* span = keys != NULL && values == NULL ? NULL : PyObject_GC_New(Span, span_type);
  if (span == NULL) {
    Py_DecRef(values);
    return NULL;
  }
  span->category = CategoryOf(args[0]);
  span->name = Py_NewRef(args[1]);
  span->keys = Py_XNewRef(keys);
  span->values = values;
  span->open_ids = NULL;
  span->entered_unrecorded = false;
  if (values == NULL) return (PyObject*)span;
  for (Py_ssize_t i = PyTuple_Size(keys); i-- > 0;)
    PyTuple_SetItem(values, i, Py_NewRef(args[2 + i]));
  PyObject_GC_Track(span); /* only a value can lead back to it */
  return (PyObject*)span;
}

PyObject* MakeSpanType(void) {
  static PyMethodDef methods[] = {
      {"__enter__", Enter, METH_NOARGS, NULL},
      {"__exit__", (PyCFunction)(void (*)(void))Exit, METH_FASTCALL, NULL},
      {NULL},
  };
  static PyType_Slot slots[] = {
      {Py_tp_doc, "What span() returns: a context manager, and a decorator."},
      {Py_tp_methods, methods},
      {Py_tp_call, Decorate},
      {Py_tp_traverse, Traverse},
      {Py_tp_dealloc, Destroy},
      {0},
  };
  static PyType_Spec spec = {"tracerd.Span", sizeof(Span), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC |
                                 Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                             slots};
  span_type = (PyTypeObject*)PyType_FromSpec(&spec);
  return Py_XNewRef((PyObject*)span_type);
}
