#include "daemon/service/answers_service.h"

#include <thread>

#include "query/follower.h"
#include "tracer/v1/answers.grpc.pb.h"

namespace tracer::daemon {
namespace {

constexpr std::chrono::milliseconds kTailInterval(50);

class AnswersService final : public v1::Answers::Service {
 public:
  explicit AnswersService(const Served& served) : served_(served) {}

 private:
  TRACER_QUESTIONS(TRACER_SERVE)

  grpc::Status Diff(grpc::ServerContext* /*context*/, const v1::DiffRequest* request,
                    grpc::ServerWriter<v1::DiffResponse>* writer) override {
    v1::ProfileResponse sides[2];
    for (const int i : {0, 1}) {
      const v1::ProfileRequest& side = i == 0 ? request->base() : request->changed();
      const auto progress = [&](double part) {
        v1::DiffResponse response;
        response.set_progress(0.495 * (i + part));
        return SinkTo(*writer)(response);
      };
      grpc::Status status = Read(served_, side.scope(), [&](const storage::Source& source) {
        return query::Profile(source, side, query::Into(sides[i], progress));
      });
      if (!status.ok()) return status;
    }
    return ToGrpc(query::Diff(sides[0], sides[1], *request, SinkTo(*writer)));
  }

  grpc::Status Tail(grpc::ServerContext* /*context*/, const v1::QueryRequest* request,
                    grpc::ServerWriter<v1::QueryResponse>* writer) override {
    return AtLowPriority([&] { return Follow(*request, SinkTo(*writer)); });
  }

  absl::Status Follow(const v1::QueryRequest& request,
                      const query::Sink<v1::QueryResponse>& sink) const {
    query::Follower follower(request);
    std::map<std::string, uint64_t> sizes;
    for (std::optional<uint64_t> id;; std::this_thread::sleep_for(kTailInterval)) {
      storage::SessionInfo info;
      std::shared_ptr<storage::SourceFiles> files;
      RETURN_IF_ERROR(OpenSession(served_, request.scope().session(), info, files));
      if (!id && !info.running)
        return absl::FailedPreconditionError(
            "the session is not running. `tracectl start --resume` goes on with it.");
      if (std::exchange(id, info.id).value_or(info.id) != info.id)
        return absl::OkStatus();  // it was replaced
      std::map<std::string, uint64_t> before = std::exchange(sizes, {});
      auto grown = std::make_shared<storage::SourceFiles>();
      for (const std::shared_ptr<storage::TraceFile>& file : files->files) {
        if ((sizes[file->path()] = file->size()) != before[file->path()])
          grown->files.push_back(file);
      }
      const bool running = info.running;
      ASSIGN_OR_RETURN(const storage::Source source,
                       storage::Source::OfSession(std::move(info), std::move(grown)));
      RETURN_IF_ERROR(follower.SendNews(source, sink));
      if (!running || follower.reached_limit()) return absl::OkStatus();
    }
  }

  const Served& served_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAnswersService(const Served& served) {
  return std::make_unique<AnswersService>(served);
}

}  // namespace tracer::daemon
