// Streams and graphs that free themselves.
#pragma once

#include <memory>

#include "support/spaces.hpp"

namespace berth::test {

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw Error(cudaGetErrorString(result));
}

struct Destroy {
  void operator()(cudaStream_t stream) const { EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess); }
  void operator()(cudaGraphExec_t graph) const {
    EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
  }
};

inline std::unique_ptr<CUstream_st, Destroy> new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return std::unique_ptr<CUstream_st, Destroy>(stream);
}

template <class Launches>
std::unique_ptr<CUgraphExec_st, Destroy> capture(cudaStream_t stream, Launches const& launches) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launches();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0));
  check(cudaGraphDestroy(graph));
  return std::unique_ptr<CUgraphExec_st, Destroy>(executable);
}

}  // namespace berth::test
