/* rocprofiler-systems's interface for programs, as tracer serves it. Everything is thread-safe, and
 * names are copied. omnitrace/interface.h has the declarations. */
#ifndef ROCPROFSYS_USER_H_
#define ROCPROFSYS_USER_H_

#include "omnitrace/interface.h"

TRACER_DECLARE_OMNITRACE_(rocprofsys, ROCPROFSYS)

#endif /* ROCPROFSYS_USER_H_ */
