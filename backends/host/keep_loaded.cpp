#include <dlfcn.h>
#include <link.h>

#include <berth/backends/host/keep_loaded.hpp>

namespace berth::detail {

void keep_loaded(void const* address) noexcept {
  Dl_info symbol{};
  void* found = nullptr;
  if (dladdr1(address, &symbol, &found, RTLD_DL_LINKMAP) == 0) return;
  char const* const path = static_cast<link_map const*>(found)->l_name;
  if (*path == '\0') return;  // The program itself.
  if (void* const library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(library);
}

}  // namespace berth::detail
