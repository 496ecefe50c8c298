#include <cstdlib>

#include <dlfcn.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define BERTH_DETAIL_NVTX(call) call
#else
#define BERTH_DETAIL_NVTX(call)
#endif

#include <berth/tools/profile/markers.hpp>

namespace berth::detail::profile {
namespace {

/// All are null, or none.
struct Roctx {
  int (*push)(char const*) = nullptr;
  int (*pop)() = nullptr;
  std::uint64_t (*start)(char const*) = nullptr;
  void (*stop)(std::uint64_t) = nullptr;
};

template <class Function>
bool find_symbol(void* library, char const* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

Roctx load_roctx() {
  char const* const root = std::getenv("ROCM_PATH");
  std::string const folder = std::string(root != nullptr ? root : "/opt/rocm") + "/lib/";
  for (char const* const name : {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so",
                                 "libroctx64.so.4", "libroctx64.so"}) {
    void* library = dlopen((folder + name).c_str(), RTLD_LAZY);
    if (library == nullptr) library = dlopen(name, RTLD_LAZY);
    Roctx found;
    if (library != nullptr && find_symbol(library, "roctxRangePushA", found.push) &&
        find_symbol(library, "roctxRangePop", found.pop) &&
        find_symbol(library, "roctxRangeStartA", found.start) &&
        find_symbol(library, "roctxRangeStop", found.stop)) {
      return found;
    }
  }
  return {};
}

Roctx const& roctx() {
  static Roctx const loaded = load_roctx();
  return loaded;
}

}  // namespace

void push_marker(std::string const& name) {
  if (roctx().push != nullptr) roctx().push(name.c_str());
  BERTH_DETAIL_NVTX(nvtxRangePushA(name.c_str()));
}

void pop_marker() {
  BERTH_DETAIL_NVTX(nvtxRangePop());
  if (roctx().pop != nullptr) roctx().pop();
}

Marker start_marker(std::string const& name) {
  Marker marker;
  if (roctx().start != nullptr) marker.roctx = roctx().start(name.c_str());
  BERTH_DETAIL_NVTX(marker.nvtx = nvtxRangeStartA(name.c_str()));
  return marker;
}

void stop_marker(Marker const& marker) {
  BERTH_DETAIL_NVTX(nvtxRangeEnd(marker.nvtx));
  if (roctx().stop != nullptr) roctx().stop(marker.roctx);
}

}  // namespace berth::detail::profile
