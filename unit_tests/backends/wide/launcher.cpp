// A launcher for Hip that plans for an MI250X and runs on NVIDIA's GPU. The linker takes it in
// place of the library's.

#include <utility>

#include <berth/berth.hpp>

namespace berth {
namespace detail {
namespace {

class WideRuntime final : public GpuRuntime {
 public:
  DeviceFacts device_facts(int device) override {
    real_ = cuda_.device_facts(device);
    if (real_.max_shared_per_block < known_device("mi250x").max_shared_per_block) {
      fail(real_.name, " has too little shared memory to stand in for an MI250X");
    }
    return known_device("mi250x");
  }

  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& /*device*/) override {
    return cuda_.prepare_kernel(kernel, real_);
  }

  /// With more than half of the shared memory, a block has its multiprocessor to itself.
  void launch(void const* kernel, LaunchConfig const& config, void** arguments,
              Stream stream) override {
    LaunchConfig alone = config;
    alone.dynamic_shared =
        std::max(config.dynamic_shared, static_cast<std::size_t>(real_.shared_memory) / 2 + 1);
    cuda_.launch(kernel, alone, arguments, stream);
  }

  KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& /*device*/) override {
    return cuda_.read_kernel(kernel, real_);
  }
  std::string_view symbol_of(UserKernel kernel) override { return cuda_.symbol_of(kernel); }
  void launch_user_kernel(UserKernel kernel, LaunchConfig const& config, KernelArguments arguments,
                          Stream stream) override {
    cuda_.launch_user_kernel(kernel, config, arguments, stream);
  }
  DeviceCensus count_devices() override { return cuda_.count_devices(); }
  int current_device() override { return cuda_.current_device(); }
  void set_device(int device) override { cuda_.set_device(device); }
  int device_of(Stream stream) override { return cuda_.device_of(stream); }
  void synchronize(Stream stream) override { cuda_.synchronize(stream); }
  std::optional<std::uint64_t> identify(Stream stream) override { return cuda_.identify(stream); }
  void on_graph_destroyed(Stream stream, std::function<void()> release) override {
    cuda_.on_graph_destroyed(stream, std::move(release));
  }
  void* allocate(std::size_t bytes) override { return cuda_.allocate(bytes); }
  void* allocate_zeroed_now(std::size_t bytes) override { return cuda_.allocate_zeroed_now(bytes); }
  void* allocate_pinned(std::size_t bytes) override { return cuda_.allocate_pinned(bytes); }
  std::optional<int> device_holding(void const* at) override { return cuda_.device_holding(at); }
  bool reaches(void const* address) override { return cuda_.reaches(address); }
  void deallocate_pinned(void* memory) override { cuda_.deallocate_pinned(memory); }
  void deallocate(void* memory) override { cuda_.deallocate(memory); }
  void zero(void* memory, std::size_t bytes, Stream stream) override {
    cuda_.zero(memory, bytes, stream);
  }
  void copy(void* to, void const* from, std::size_t bytes, Stream stream) override {
    cuda_.copy(to, from, bytes, stream);
  }
  Event create_event() override { return cuda_.create_event(); }
  void destroy_event(Event event) override { cuda_.destroy_event(event); }
  void record(Event event, Stream stream) override { cuda_.record(event, stream); }
  std::optional<double> seconds_between(Event start, Event stop) override {
    return cuda_.seconds_between(start, stop);
  }
  std::size_t cache_bytes() override { return cuda_.cache_bytes(); }
  std::string driver() override { return cuda_.driver(); }

 private:
  GpuRuntime& cuda_ = cuda_runtime();
  DeviceFacts real_;
};

}  // namespace
}  // namespace detail

detail::GpuLauncher& Hip::launcher() {
  static auto& launcher = *new detail::GpuLauncher("HIP", *new detail::WideRuntime);
  return launcher;
}

}  // namespace berth
