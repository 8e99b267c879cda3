/* Rank 2 loads more slowly than the others, which wait for it in each reduction. */
#include <mpi.h>
#include <tracer/tracer.h>
#include <unistd.h>

int main(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step < 3; ++step) {
    TRACER_BEGIN("app", "load");
    usleep(rank == 2 ? 150000 : 1000);
    TRACER_END("app");
    TRACER_BEGIN("app", "compute");
    usleep(150000);
    TRACER_END("app");
    TRACER_BEGIN("mpi", "allreduce", TRACER_INT("step", step));
    int sum = 0;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    TRACER_END("mpi");
  }
  return MPI_Finalize();
}
