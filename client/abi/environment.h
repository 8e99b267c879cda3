// The environment variables that label a process and size its ring.
#ifndef CLIENT_ABI_ENVIRONMENT_H_
#define CLIENT_ABI_ENVIRONMENT_H_

#include <strings.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace tracer::abi {

inline constexpr char kRingSizeVariable[] = "TRACER_RING_SIZE";
inline constexpr uint64_t kDefaultRingBytes = uint64_t{32} << 20;

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline const char* SkipBlanks(const char* text) { return text + strspn(text, " \t\r\n"); }

// Reads "4096", "512m", "1.5 GiB" or "2GB", in any letter case. A bare letter or an "i" means
// powers of 1024; "kB", "MB" and so on mean powers of 1000. Returns -1 for anything else.
[[gnu::cold]] inline int64_t ParseBytes(const char* text) {
  text = SkipBlanks(text);
  if (!IsDigit(text[*text == '.' ? 1 : 0])) return -1;
  double number = 0;
  while (IsDigit(*text)) number = number * 10 + (*text++ - '0');
  if (*text == '.') {
    double scale = 1;
    for (++text; IsDigit(*text); ++text) number += (*text - '0') * (scale /= 10);
  }
  text = SkipBlanks(text);
  int power = 0;
  for (int i = 0; i < 4; ++i) {
    if ((*text | 0x20) == "kmgt"[i]) power = i + 1;
  }
  double unit = 1024;
  if (power != 0) {
    ++text;
    if ((*text | 0x20) == 'b') unit = 1000;
    if ((*text | 0x20) == 'i') ++text;
  }
  if ((*text | 0x20) == 'b') ++text;
  for (; power > 0; --power) number *= unit;
  return *SkipBlanks(text) == '\0' && number < 9e18 ? static_cast<int64_t>(number) : -1;
}

// Launchers nest (torchrun in mpirun in Slurm) and each leaves the outer ones' variables in place,
// so the lists below go from the innermost outwards.

// Returns -1 if no launcher gave a rank.
inline int64_t RankFromEnvironment() {
  for (const char* name : {"TRACER_RANK", "RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK",
                           "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"}) {
    const char* text = getenv(name);
    if (text == nullptr || !IsDigit(*(text = SkipBlanks(text)))) continue;
    int64_t rank = 0;
    while (IsDigit(*text) && rank < INT32_MAX) rank = rank * 10 + (*text++ - '0');
    if (*SkipBlanks(text) == '\0') return rank;
  }
  return -1;
}

// Returns "" if no launcher named the job. Open MPI's id comes last: nobody sees it, whereas the
// batch system's is the one that people look a job up by.
inline const char* JobFromEnvironment() {
  for (const char* name : {"TRACER_JOB", "TORCHELASTIC_RUN_ID", "SLURM_JOB_ID", "SLURM_JOBID",
                           "PBS_JOBID", "LSB_JOBID", "OMPI_MCA_ess_base_jobid"}) {
    const char* text = getenv(name);
    // torchrun's default id is "none".
    if (text != nullptr && text[0] != '\0' && strcasecmp(text, "none") != 0) return text;
  }
  return "";
}

}  // namespace tracer::abi

#endif  // CLIENT_ABI_ENVIRONMENT_H_
