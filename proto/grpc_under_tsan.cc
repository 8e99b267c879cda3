// Debian's gRPC is not built for TSan, which therefore cannot see how it synchronises. This also
// hides races in the threads that gRPC starts; the unit tests run their scans without it.
#ifdef __SANITIZE_THREAD__
extern "C" const char* __tsan_default_options() { return "ignore_interceptors_accesses=1"; }
extern "C" const char* __tsan_default_suppressions() { return "race:grpc\n"; }
#endif
