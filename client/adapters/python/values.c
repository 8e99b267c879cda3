#include "client/adapters/python/values.h"

/* Tracing must neither fail a program nor keep Ctrl-C from it. Returns whether there was an error.
 */
static bool Forgive(Arguments* arguments) {
  if (PyErr_Occurred() == NULL) return false;
  PyObject** const error = arguments->interruption;
  if (error[0] == NULL && !PyErr_ExceptionMatches(PyExc_Exception))
    PyErr_Fetch(&error[0], &error[1], &error[2]);
  PyErr_Clear();
  return true;
}

static PyObject* Hold(Arguments* arguments, PyObject* made) {
  if (made == NULL) Forgive(arguments);
  return made == NULL ? NULL : (arguments->made[arguments->made_count++] = made);
}

static bool IsText(PyObject* value) {
  return PyUnicode_CheckExact(value) || PyUnicode_Check(value);
}

const char* Utf8(Arguments* arguments, PyObject* text, Py_ssize_t* size) {
  const char* bytes = PyUnicode_AsUTF8AndSize(text, size);
  if (bytes != NULL) return bytes;
  PyErr_Clear();
  PyObject* escaped = Hold(arguments, PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
  if (size != NULL) *size = escaped == NULL ? 0 : PyBytes_Size(escaped);
  return escaped == NULL ? "" : PyBytes_AsString(escaped);
}

/* Returns false for an integer past 64 bits. */
static bool ToInteger(Arguments* arguments, const char* key, PyObject* value, tracer_arg* arg) {
  int overflow = 0;
  *arg = tracer_arg_int(key, PyLong_AsLongLongAndOverflow(value, &overflow));
  if (overflow != 0) *arg = tracer_arg_uint(key, PyLong_AsUnsignedLongLong(value));
  return !Forgive(arguments);
}

static PyObject* CallPackage(Arguments* arguments, const char* function, PyObject* value) {
  PyObject* package = PyDict_GetItemString(PyImport_GetModuleDict(), "tracerd");
  return package
             ? Hold(arguments, PyObject_CallMethod(package, function, value ? "(O)" : NULL, value))
             : NULL;
}

static void AddPlain(Arguments* arguments, const char* key, PyObject* value, tracer_arg* arg) {
  if (value == NULL) {
    *arg = tracer_arg_string(key, "(str() failed)");
  } else if (PyBool_Check(value)) {
    *arg = tracer_arg_bool(key, value == Py_True);
  } else if (PyFloat_CheckExact(value)) {
    *arg = tracer_arg_double(key, PyFloat_AsDouble(value));
  } else if (IsText(value)) {
    Py_ssize_t size = 0;
    const char* bytes = Utf8(arguments, value, &size);
    *arg = tracer_arg_text(key, bytes, size);
  } else if (!ToInteger(arguments, key, value, arg)) {
    AddPlain(arguments, key, Hold(arguments, PyObject_Str(value)), arg);
  }
}

void AddArgument(Arguments* arguments, const char* key, PyObject* value) {
  if (arguments->count == kMostArgs) return;
  const bool is_plain =
      PyLong_CheckExact(value) || PyFloat_CheckExact(value) || PyBool_Check(value) || IsText(value);
  AddPlain(arguments, key, is_plain ? value : CallPackage(arguments, "_plain", value),
           &arguments->args[arguments->count++]);
}

tracer_arg CounterValue(Arguments* arguments, PyObject* value) {
  tracer_arg arg;
  if (PyLong_Check(value) && ToInteger(arguments, NULL, value, &arg)) return arg;
  arg = tracer_arg_double(NULL, PyFloat_AsDouble(value));
  return Forgive(arguments) ? tracer_arg_double(NULL, __builtin_nan("")) : arg;
}

tracer_category CategoryOf(PyObject* text) {
  /* By identity, since categories are nearly always literals. */
  static struct {
    PyObject* text;
    tracer_category category;
  } recent[64];
  const size_t slot = (uintptr_t)text * 0x9e3779b97f4a7c15 >> 58;
  if (recent[slot].text == text) return recent[slot].category;
  Arguments scratch;
  StartArguments(&scratch);
  const tracer_category category = tracer_category_register(Utf8(&scratch, text, NULL));
  ReleaseArguments(&scratch);
  PyObject* old = recent[slot].text;
  recent[slot].text = Py_NewRef(text);
  recent[slot].category = category;
  Py_DecRef(old);
  return category;
}

void NameThisThread(Arguments* arguments) {
  static __thread bool named __attribute__((tls_model("initial-exec")));
  if (named) return;
  named = true;
  PyObject* name = CallPackage(arguments, "_thread_name", NULL);
  if (name != NULL && IsText(name)) tracer_set_thread_name(Utf8(arguments, name, NULL));
}

bool CheckCall(const char* function, PyObject* const* args, Py_ssize_t count, Py_ssize_t wanted) {
  if (count == wanted && IsText(args[0]) && (wanted < 2 || IsText(args[1]))) return true;
  static const char* const kWanted[] = {"one str", "a category and a name, both str",
                                        "a category and a name, both str, and a number"};
  PyErr_Format(PyExc_TypeError, "%s() takes %s", function, kWanted[wanted - 1]);
  return false;
}
