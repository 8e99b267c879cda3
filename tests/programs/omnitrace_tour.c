/* Plays the scene that its argument names. */
#include <mpi.h>
#include <omnitrace/user.h>
#include <rocprofiler-systems/user.h>

#include "expect.h"

static void region(const char* name) {
  omnitrace_push_trace(name);
  omnitrace_pop_trace("another name");
}

static void injected(void) {
  omnitrace_trace_set_env("OMNITRACE_OUTPUT_PATH", "programs-choice");
  omnitrace_trace_set_env("OMNITRACE_TIME_OUTPUT", "Off");
  omnitrace_trace_init("", false, "");
  omnitrace_pop_trace("nothing is open");
  char name[] = "outer";
  omnitrace_push_trace(name);
  name[0] = 'X';
  region("inner");
  region(NULL);
  omnitrace_user_stop_thread_trace();
  region("gated");
  EXPECT(omnitrace_user_progress("user"), 0);
  omnitrace_user_start_thread_trace();
  omnitrace_pop_trace(name);
  omnitrace_trace_finalize();
  omnitrace_trace_init("", false, "");
  region("too late");
}

static void ranks(void) {
  omnitrace_trace_set_mpi(true, false);
  omnitrace_trace_init("", false, "");
  MPI_Init(NULL, NULL);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char name[] = {'r', (char)('0' + rank), '\0'};
  omnitrace_push_trace(name);
  MPI_Barrier(MPI_COMM_WORLD);
  omnitrace_pop_trace(name);
  MPI_Finalize();
}

static int refuse(const char* name) { return name != NULL; }

static void configured(void) {
  const rocprofsys_user_callbacks_t mine = {.push_region = refuse};
  rocprofsys_user_callbacks_t before;
  EXPECT(rocprofsys_user_configure(3, mine, NULL), ROCPROFSYS_USER_ERROR_INVALID_CATEGORY);
  EXPECT(rocprofsys_user_configure(ROCPROFSYS_USER_UNION_CONFIG, mine, &before), 0);
  EXPECT(rocprofsys_user_push_region("refused"), ROCPROFSYS_USER_ERROR_INTERNAL);
  EXPECT(rocprofsys_user_configure(ROCPROFSYS_USER_INTERSECT_CONFIG, before, NULL), 0);
  EXPECT(rocprofsys_user_push_region("unbound"), ROCPROFSYS_USER_ERROR_NO_BINDING);
  EXPECT(rocprofsys_user_progress("kept"), 0);
  EXPECT(rocprofsys_user_configure(ROCPROFSYS_USER_REPLACE_CONFIG, before, NULL), 0);
  EXPECT(rocprofsys_user_push_annotated_region("restored", NULL, 5), 0);
  EXPECT(rocprofsys_user_pop_region(NULL), 0);
}

int main(int argc, char** argv) {
  SCENE(injected);
  SCENE(ranks);
  SCENE(configured);
  return 0;
}
