// A device's first events are stored before a second clock sample can show its drift. This maps
// them again, with the line that a later block found.
#ifndef QUERY_CLOCK_HINDSIGHT_H_
#define QUERY_CLOCK_HINDSIGHT_H_

#include "storage/source.h"

namespace tracer::query {

// `block` is what `ref` holds, with its rows. Times move by no more than their stated error.
void ApplyHindsight(const storage::Source& source, const storage::BlockRef& ref,
                    storage::BlockReader& reader, storage::Block& block);

}  // namespace tracer::query

#endif  // QUERY_CLOCK_HINDSIGHT_H_
