// Streams, graphs and pinned memory that free themselves.
#pragma once

#include <memory>
#include <type_traits>

#include "common/gpu_api.hpp"
#include "support/spaces.hpp"

namespace berth::test {

using apps::check;
using NativeStream = GPU_API(Stream_t);
using NativeGraph = GPU_API(GraphExec_t);

struct Destroy {
  void operator()(NativeStream stream) const {
    EXPECT_EQ(GPU_API(StreamDestroy)(stream), GPU_API(Success));
  }
  void operator()(NativeGraph graph) const {
    EXPECT_EQ(GPU_API(GraphExecDestroy)(graph), GPU_API(Success));
  }
  void operator()(int* pinned) const {
#if BERTH_APPS_HIP
    EXPECT_EQ(hipHostFree(pinned), hipSuccess);
#else
    EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
#endif
  }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

inline Owned<NativeStream> new_stream() {
  NativeStream stream = nullptr;
  check(GPU_API(StreamCreateWithFlags)(&stream, GPU_API(StreamNonBlocking)));
  return Owned<NativeStream>(stream);
}

inline Owned<int*> new_pinned(std::size_t count) {
  void* memory = nullptr;
#if BERTH_APPS_HIP
  check(hipHostMalloc(&memory, count * sizeof(int), hipHostMallocCoherent));
#else
  check(cudaMallocHost(&memory, count * sizeof(int)));
#endif
  return Owned<int*>(static_cast<int*>(memory));
}

template <class Launches>
Owned<NativeGraph> capture(NativeStream stream, Launches const& launches) {
  check(GPU_API(StreamBeginCapture)(stream, GPU_API(StreamCaptureModeGlobal)));
  launches();
  GPU_API(Graph_t) graph = nullptr;
  check(GPU_API(StreamEndCapture)(stream, &graph));
  NativeGraph executable = nullptr;
  check(GPU_API(GraphInstantiateWithFlags)(&executable, graph, 0));
  check(GPU_API(GraphDestroy)(graph));
  return Owned<NativeGraph>(executable);
}

}  // namespace berth::test
