// The file that a trace is saved into.
#ifndef CLI_OUTPUT_FILE_H_
#define CLI_OUTPUT_FILE_H_

#include <string>

#include "base/files.h"
#include "cli/source.h"

namespace tracer::cli {

// Nothing appears under the name until Write() has succeeded.
class OutputFile {
 public:
  // Fails at once if the ending is unknown, or the file exists or cannot be written.
  static absl::StatusOr<OutputFile> Create(const std::string& path, bool overwrite);

  absl::StatusOr<v1::Coverage> Write(const Source& source);

  // "x.trace (1.2 MiB, +0 s to +3 s)"
  std::string Describe(const v1::Coverage& coverage) const;

 private:
  OutputFile(std::string path, v1::SaveRequest::Format format, NewFile file)
      : path_(std::move(path)), format_(format), file_(std::move(file)) {}

  std::string path_;
  v1::SaveRequest::Format format_;
  NewFile file_;
};

}  // namespace tracer::cli

#endif  // CLI_OUTPUT_FILE_H_
