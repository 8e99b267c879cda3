/* Tells a `with` block that can be suspended, by an await or a yield, from one that cannot. */
#ifndef CLIENT_ADAPTERS_PYTHON_FRAMES_H_
#define CLIENT_ADAPTERS_PYTHON_FRAMES_H_

#include "client/adapters/python/values.h"

/* The address of the generator's or coroutine's frame whose block is being entered or left, or 0
 * if it is a plain function's. Context managers that only pass the call on are looked through.
 * Requires the GIL. */
uintptr_t SuspendableFrame(void);

#endif /* CLIENT_ADAPTERS_PYTHON_FRAMES_H_ */
