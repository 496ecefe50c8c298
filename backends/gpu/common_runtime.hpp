// The entries of the runtime table whose calls CUDA and HIP spell alike. A vendor's source file
// includes its API, and defines BERTH_DETAIL_API(Name) as its name for `Name`, and
// BERTH_DETAIL_API_HAS_USER_OBJECTS, before it includes this.
#pragma once

#include <memory>
#include <utility>

#include <berth/backends/gpu/runtime.hpp>
#include <berth/core/error.hpp>

#define BERTH_DETAIL_TEXT(name) #name
#define BERTH_DETAIL_EXPANDED_TEXT(name) BERTH_DETAIL_TEXT(name)
/// Makes a call, and throws an Error with its name if it fails.
#define BERTH_DETAIL_CALL(Name, ...) \
  check(BERTH_DETAIL_API(Name)(__VA_ARGS__), BERTH_DETAIL_EXPANDED_TEXT(BERTH_DETAIL_API(Name)))

// Each shared library has its own copy of a static runtime, and must not call into another's.
#pragma GCC visibility push(hidden)

namespace berth::detail::BERTH_DETAIL_API(_api) {

using Result = BERTH_DETAIL_API(Error_t);
inline constexpr Result success = BERTH_DETAIL_API(Success);

/// Or the user's next check would report the error again.
inline void forget_error() {
  static_cast<void>(BERTH_DETAIL_API(GetLastError)());
}

template <class... Context>
void check(Result result, Context const&... context) {
  if (result == success) return;
  forget_error();
  fail(context..., " failed: ", BERTH_DETAIL_API(GetErrorString)(result), " (",
       BERTH_DETAIL_API(GetErrorName)(result), ")");
}

inline auto native(Stream stream) {
  return static_cast<BERTH_DETAIL_API(Stream_t)>(stream);
}

inline dim3 as_dim3(Dim3 const& extent) {
  return {extent.x, extent.y, extent.z};
}

/// `Platform` has the few calls that differ, or that HIP lacks on NVIDIA's GPUs:
///
///     static Result exchange_capture_mode(StreamCaptureMode*);
///     static Result allocate_mapped(void**, std::size_t);
///     static Result free_mapped(void*);
///     static constexpr Result unloading;  // What calls return once the runtime has shut down.
template <class Platform>
class CommonRuntime : public GpuRuntime {
 public:
  int current_device() override {
    int device = 0;
    BERTH_DETAIL_CALL(GetDevice, &device);
    return device;
  }

  void set_device(int device) override { BERTH_DETAIL_CALL(SetDevice, device); }

  void synchronize(Stream stream) override {
    check(BERTH_DETAIL_API(StreamSynchronize)(native(stream)), "work on the stream");
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(BERTH_DETAIL_API(Malloc)(&memory, bytes), "allocating ", bytes,
          " bytes of device memory");
    return memory;
  }

  void* allocate_zeroed_now(std::size_t bytes) override {
    void* memory = nullptr;
    check(beside_captures([&] {
            Result result = BERTH_DETAIL_API(Malloc)(&memory, bytes);
            if (result != success) return result;
            result = zero_now(memory, bytes);
            if (result != success) static_cast<void>(BERTH_DETAIL_API(Free)(memory));
            return result;
          }),
          "allocating ", bytes, " bytes of temporary device memory");
    return memory;
  }

  void* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    check(beside_captures([&] { return Platform::allocate_mapped(&memory, bytes); }), "allocating ",
          bytes, " bytes of pinned host memory");
    return memory;
  }

  void deallocate_pinned(void* memory) override {
    Result const result = beside_captures([&] { return Platform::free_mapped(memory); });
    if (result != Platform::unloading) check(result, "freeing pinned host memory");
  }

  void deallocate(void* memory) override {
    // A static Buffer can outlive the runtime, which has then freed everything.
    Result const result = beside_captures([&] { return BERTH_DETAIL_API(Free)(memory); });
    if (result != Platform::unloading) check(result, "freeing device memory");
  }

  void zero(void* memory, std::size_t bytes, Stream stream) override {
    BERTH_DETAIL_CALL(MemsetAsync, memory, 0, bytes, native(stream));
  }

  void copy(void* to, void const* from, std::size_t bytes, Stream stream) override {
    BERTH_DETAIL_CALL(MemcpyAsync, to, from, bytes, BERTH_DETAIL_API(MemcpyDefault),
                      native(stream));
  }

  Event create_event() override {
    NativeEvent event = nullptr;
    check(beside_captures([&] { return BERTH_DETAIL_API(EventCreate)(&event); }),
          "creating an event");
    return event;
  }

  void destroy_event(Event event) override {
    Result const result = BERTH_DETAIL_API(EventDestroy)(static_cast<NativeEvent>(event));
    if (result != Platform::unloading) check(result, "destroying an event");
  }

  void record(Event event, Stream stream) override {
    BERTH_DETAIL_CALL(EventRecord, static_cast<NativeEvent>(event), native(stream));
  }

  std::optional<double> seconds_between(Event start, Event stop) override {
    float milliseconds = 0;
    Result const result = beside_captures([&] {
      Result const reached = BERTH_DETAIL_API(EventQuery)(static_cast<NativeEvent>(stop));
      if (reached != success) return reached;
      return BERTH_DETAIL_API(EventElapsedTime)(&milliseconds, static_cast<NativeEvent>(start),
                                                static_cast<NativeEvent>(stop));
    });
    if (result == BERTH_DETAIL_API(ErrorNotReady)) return std::nullopt;
    check(result, "reading an event's time");
    return 1e-3 * milliseconds;
  }

 protected:
  /// A template, since only nvcc sees the call in HIP 5 for NVIDIA, where nothing uses this.
  static bool capturing(auto stream) {
    BERTH_DETAIL_API(StreamCaptureStatus) status{};
    BERTH_DETAIL_CALL(StreamIsCapturing, stream, &status);
    return status != BERTH_DETAIL_API(StreamCaptureStatusNone);
  }

  /// `attribute` is one of the current device's.
  int ask_device(auto attribute) {
    int value = 0;
    BERTH_DETAIL_CALL(DeviceGetAttribute, &value, attribute, current_device());
    return value;
  }

 private:
  using NativeEvent = BERTH_DETAIL_API(Event_t);

  /// The first of two results that is an error.
  static Result first_error(Result earlier, Result later) {
    return earlier != success ? earlier : later;
  }

  /// Lets `call` allocate, and use a stream of its own, while any thread captures a graph.
  template <class Call>
  static Result beside_captures(Call const& call) {
    BERTH_DETAIL_API(StreamCaptureMode) mode = BERTH_DETAIL_API(StreamCaptureModeRelaxed);
    if (Result const failed = Platform::exchange_capture_mode(&mode); failed != success)
      return failed;
    Result const result = call();
    return first_error(result, Platform::exchange_capture_mode(&mode));
  }

  static Result zero_now(void* memory, std::size_t bytes) {
    BERTH_DETAIL_API(Stream_t) own = nullptr;
    Result result =
        BERTH_DETAIL_API(StreamCreateWithFlags)(&own, BERTH_DETAIL_API(StreamNonBlocking));
    if (result != success) return result;
    result = BERTH_DETAIL_API(MemsetAsync)(memory, 0, bytes, own);
    result = first_error(result, BERTH_DETAIL_API(StreamSynchronize)(own));
    return first_error(result, BERTH_DETAIL_API(StreamDestroy)(own));
  }
};

#if BERTH_DETAIL_API_HAS_USER_OBJECTS

/// Calls `release` once `graph` and all made from it are gone.
inline void release_with(BERTH_DETAIL_API(Graph_t) graph, std::function<void()> release) {
  using Release = std::function<void()>;
  auto owned = std::make_unique<Release>(std::move(release));
  auto const destroy = [](void* erased) {
    (*std::unique_ptr<Release>(static_cast<Release*>(erased)))();
  };
  BERTH_DETAIL_API(UserObject_t) object = nullptr;
  BERTH_DETAIL_CALL(UserObjectCreate, &object, owned.get(), destroy, 1,
                    BERTH_DETAIL_API(UserObjectNoDestructorSync));
  [[maybe_unused]] Release const* const owned_by_object = owned.release();
  Result const retained = BERTH_DETAIL_API(GraphRetainUserObject)(graph, object, 1, 0);
  BERTH_DETAIL_CALL(UserObjectRelease, object, 1);
  check(retained, "tying memory to a graph");
}

#endif

}  // namespace berth::detail::BERTH_DETAIL_API(_api)

#pragma GCC visibility pop
