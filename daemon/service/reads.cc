#include "daemon/service/reads.h"

#include <future>

#include "base/text.h"
#include "daemon/service/messages.h"

namespace tracer::daemon {

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), ValidUtf8(std::string(status.message()))};
}

absl::Status WithSession(const Served& served, const std::string& name,
                         const std::function<absl::Status(Session&)>& use) {
  return served.loop.Call([&]() -> absl::Status {
    ASSIGN_OR_RETURN(Session* const session, served.sessions.Find(NameOrDefault(name)));
    return use(*session);
  });
}

absl::Status OpenSession(const Served& served, const std::string& name, storage::SessionInfo& info,
                         std::shared_ptr<storage::SourceFiles>& files) {
  return WithSession(served, name, [&](Session& session) -> absl::Status {
    if (session.info().running) served.producers.Sync();
    info = session.CurrentInfo();
    ASSIGN_OR_RETURN(files, served.readers.Open(session));
    return absl::OkStatus();
  });
}

grpc::Status AtLowPriority(const std::function<absl::Status()>& work) {
  std::future<absl::Status> result = std::async(std::launch::async, [&work] {
    YieldToTheDrain();
    return work();
  });
  return ToGrpc(result.get());
}

grpc::Status Read(const Served& served, const v1::Scope& scope,
                  const std::function<absl::Status(const storage::Source&)>& answer) {
  storage::SessionInfo info;
  std::shared_ptr<storage::SourceFiles> files;
  const absl::Status opened = OpenSession(served, scope.session(), info, files);
  const bool is_snapshot = absl::IsNotFound(opened) && served.snapshots.Has(scope.session());
  if (!opened.ok() && !is_snapshot) return ToGrpc(opened);
  return AtLowPriority([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const storage::Source source,
                     is_snapshot ? storage::Source::Open({served.snapshots.PathOf(scope.session())})
                                 : storage::Source::OfSession(std::move(info), std::move(files)));
    return answer(source);
  });
}

}  // namespace tracer::daemon
