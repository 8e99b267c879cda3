/* Marks regions with omnitrace's user API. Link with -lomnitrace-user. */
#include <omnitrace/user.h>

int main(void) {
  omnitrace_user_push_region("solve");
  for (int32_t step = 0; step < 3; ++step) {
    omnitrace_annotation_t notes[] = {{"number", OMNITRACE_VALUE_INT32, &step},
                                      {"method", OMNITRACE_VALUE_CSTR, "jacobi"}};
    omnitrace_user_push_annotated_region("step", notes, 2);
    omnitrace_user_pop_region("step");
  }
  return omnitrace_user_pop_region("solve");
}
