/* Python's values as tracer's. Everything here requires the GIL. An exception is left set only
 * where a function returns false. */
#ifndef CLIENT_ADAPTERS_PYTHON_VALUES_H_
#define CLIENT_ADAPTERS_PYTHON_VALUES_H_

#define Py_LIMITED_API 0x030a0000
#include <Python.h>
#include <stdbool.h>
#include <tracer/tracer.h>

enum { kMostArgs = 32 };

/* Holds the texts that were made for one event, until ReleaseArguments(). */
typedef struct Arguments {
  size_t count;
  size_t made_count;
  PyObject* interruption[3]; /* a KeyboardInterrupt or its like, as PyErr_Fetch() gives it */
  tracer_arg args[kMostArgs];
  PyObject* made[4 * kMostArgs];
} Arguments;

static inline void StartArguments(Arguments* arguments) {
  arguments->count = arguments->made_count = 0;
  arguments->interruption[0] = NULL;
}
/* Raises the interruption, if there was one. */
static inline bool ReleaseArguments(Arguments* arguments) {
  while (arguments->made_count != 0) Py_DecRef(arguments->made[--arguments->made_count]);
  PyObject** const error = arguments->interruption;
  if (error[0] != NULL) PyErr_Restore(error[0], error[1], error[2]);
  return error[0] == NULL;
}

/* `text` is a str. Lone surrogates are escaped. */
const char* Utf8(Arguments* arguments, PyObject* text, Py_ssize_t* size);

/* What is no bool, number or str is recorded as its str(). Past kMostArgs it does nothing. */
void AddArgument(Arguments* arguments, const char* key, PyObject* value);

/* NaN if it has no float(). */
tracer_arg CounterValue(Arguments* arguments, PyObject* value);

tracer_category CategoryOf(PyObject* text);

/* Gives the thread its Python name, once. */
void NameThisThread(Arguments* arguments);

/* Raises TypeError unless there are `wanted` positional arguments and the first two are str. */
bool CheckCall(const char* function, PyObject* const* args, Py_ssize_t count, Py_ssize_t wanted);

#endif /* CLIENT_ADAPTERS_PYTHON_VALUES_H_ */
