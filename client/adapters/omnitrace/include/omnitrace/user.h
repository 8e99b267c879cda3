/* omnitrace's interface for programs, as tracer serves it. Everything is thread-safe, and names are
 * copied. omnitrace/interface.h has the declarations. */
#ifndef OMNITRACE_USER_H_
#define OMNITRACE_USER_H_

#include "omnitrace/interface.h"

TRACER_DECLARE_OMNITRACE_(omnitrace, OMNITRACE)

#endif /* OMNITRACE_USER_H_ */
