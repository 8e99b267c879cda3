/* The type tracerd.Span. One object may be entered any number of times at once, from any thread. */
#ifndef CLIENT_ADAPTERS_PYTHON_SPAN_H_
#define CLIENT_ADAPTERS_PYTHON_SPAN_H_

#include "client/adapters/python/values.h"

/* Returns a new reference. Call it once, before NewSpan(). */
PyObject* MakeSpanType(void);

/* tracerd.span(), as a vectorcall. */
PyObject* NewSpan(PyObject* module, PyObject* const* args, Py_ssize_t count, PyObject* keys);

#endif /* CLIENT_ADAPTERS_PYTHON_SPAN_H_ */
