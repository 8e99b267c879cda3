// Serves tracer.v1.Answers.
#ifndef DAEMON_SERVICE_ANSWERS_SERVICE_H_
#define DAEMON_SERVICE_ANSWERS_SERVICE_H_

#include "daemon/service/reads.h"

namespace tracer::daemon {

// Borrows `served`.
std::unique_ptr<grpc::Service> MakeAnswersService(const Served& served);

}  // namespace tracer::daemon

#endif  // DAEMON_SERVICE_ANSWERS_SERVICE_H_
