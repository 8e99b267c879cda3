/* The functions of tracerd._native. _native.pyi describes them. */
#include "client/adapters/python/span.h"

typedef void (*Emitter)(tracer_category, const char*, const tracer_arg*, size_t);

static PyObject* Mark(Emitter emit, const char* function, PyObject* const* args, Py_ssize_t count,
                      PyObject* keys) {
  if (!CheckCall(function, args, count, 2)) return NULL;
  const tracer_category category = CategoryOf(args[0]);
  if (!tracer_enabled(category)) Py_RETURN_NONE;
  Arguments all;
  StartArguments(&all);
  NameThisThread(&all);
  for (Py_ssize_t i = 0; keys != NULL && i < PyTuple_Size(keys) && i < kMostArgs; ++i)
    AddArgument(&all, Utf8(&all, PyTuple_GetItem(keys, i), NULL), args[2 + i]);
  emit(category, Utf8(&all, args[1], NULL), all.args, all.count);
  return ReleaseArguments(&all) ? Py_NewRef(Py_None) : NULL;
}

static PyObject* Instant(PyObject* Py_UNUSED(module), PyObject* const* args, Py_ssize_t count,
                         PyObject* keys) {
  return Mark(tracer_instant, "instant", args, count, keys);
}

static PyObject* Trigger(PyObject* Py_UNUSED(module), PyObject* const* args, Py_ssize_t count,
                         PyObject* keys) {
  return Mark(tracer_trigger, "trigger", args, count, keys);
}

static PyObject* Counter(PyObject* Py_UNUSED(module), PyObject* const* args, Py_ssize_t count) {
  /* Checked whether or not a session records, so that starting one breaks no program. */
  if (!CheckCall("counter", args, count == 3 && PyNumber_Check(args[2]) ? 3 : 0, 3)) return NULL;
  const tracer_category category = CategoryOf(args[0]);
  if (!tracer_enabled(category)) Py_RETURN_NONE;
  Arguments all;
  StartArguments(&all);
  NameThisThread(&all);
  tracer_counter(category, Utf8(&all, args[1], NULL), CounterValue(&all, args[2]));
  return ReleaseArguments(&all) ? Py_NewRef(Py_None) : NULL;
}

static PyObject* Enabled(PyObject* Py_UNUSED(module), PyObject* category) {
  if (!CheckCall("enabled", &category, 1, 1)) return NULL;
  return PyBool_FromLong(tracer_enabled(CategoryOf(category)));
}

static PyObject* SetLabel(void (*set)(const char*), const char* function, PyObject* text) {
  if (!CheckCall(function, &text, 1, 1)) return NULL;
  Arguments scratch;
  StartArguments(&scratch);
  NameThisThread(&scratch);
  set(Utf8(&scratch, text, NULL));
  return ReleaseArguments(&scratch) ? Py_NewRef(Py_None) : NULL;
}

static PyObject* SetThreadName(PyObject* Py_UNUSED(module), PyObject* name) {
  return SetLabel(tracer_set_thread_name, "set_thread_name", name);
}

static PyObject* SetProcessName(PyObject* Py_UNUSED(module), PyObject* name) {
  return SetLabel(tracer_set_process_name, "set_process_name", name);
}

static PyObject* SetJob(PyObject* Py_UNUSED(module), PyObject* job) {
  return SetLabel(tracer_set_job, "set_job", job);
}

static PyObject* SetRank(PyObject* Py_UNUSED(module), PyObject* value) {
  const long long rank = PyLong_AsLongLong(value);
  if (PyErr_Occurred() != NULL) return NULL;
  tracer_set_rank(rank);
  Py_RETURN_NONE;
}

#define FAST(function) ((PyCFunction)(void (*)(void))(function))

PyMODINIT_FUNC PyInit__native(void) {
  static PyMethodDef functions[] = {
      {"span", FAST(NewSpan), METH_FASTCALL | METH_KEYWORDS, "span(category, name, /, **args)"},
      {"instant", FAST(Instant), METH_FASTCALL | METH_KEYWORDS,
       "instant(category, name, /, **args)"},
      {"trigger", FAST(Trigger), METH_FASTCALL | METH_KEYWORDS,
       "trigger(category, name, /, **args)"},
      {"counter", FAST(Counter), METH_FASTCALL, "counter(category, name, value, /)"},
      {"enabled", Enabled, METH_O, "enabled(category, /)"},
      {"set_thread_name", SetThreadName, METH_O, NULL},
      {"set_process_name", SetProcessName, METH_O, NULL},
      {"set_job", SetJob, METH_O, NULL},
      {"set_rank", SetRank, METH_O, NULL},
      {NULL},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tracerd._native", NULL, -1, functions};
  PyObject* module = PyModule_Create(&definition);
  PyObject* type = module == NULL ? NULL : MakeSpanType();
  if (type == NULL || PyModule_AddObjectRef(module, "Span", type) != 0) Py_CLEAR(module);
  Py_DecRef(type);
  return module;
}
