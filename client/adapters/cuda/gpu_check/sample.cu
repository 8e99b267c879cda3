// Kernels on two streams, copies, a memset and a graph. Prints the seconds that its loop took.
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>

__global__ void add_one(int* counter) { atomicAdd(counter, 1); }

int main() {
  constexpr int kLaunches = 20000;
  constexpr int kGraphKernels = 50;
  constexpr int kGraphRuns = 10;
  int* counter = nullptr;
  if (const cudaError_t error = cudaMalloc(&counter, sizeof(int)); error != cudaSuccess) {
    fprintf(stderr, "no GPU can be used: %s\n", cudaGetErrorString(error));
    return 1;
  }
  cudaMemset(counter, 0, sizeof(int));
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  for (int i = 0; i < kGraphKernels; ++i) add_one<<<1, 1, 0, streams[0]>>>(counter);
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  for (int i = 0; i < kGraphRuns; ++i) cudaGraphLaunch(runnable, streams[0]);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  nvtxRangePushA("loop");
  for (int i = 0; i < kLaunches; ++i) add_one<<<1, 1, 0, streams[i % 2]>>>(counter);
  cudaDeviceSynchronize();
  nvtxRangePop();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  int total = 0;
  cudaMemcpy(&total, counter, sizeof(total), cudaMemcpyDeviceToHost);
  printf("%f\n", taken.count());
  return total == kLaunches + kGraphKernels * kGraphRuns ? 0 : 1;
}
