#pragma once

#include <stdexcept>

#include <dlfcn.h>

namespace berth::test {

/// The library of library.hpp, loaded with its symbols kept local.
class Plugin {
 public:
  Plugin() : handle_(dlopen(BERTH_TEST_GUEST_PLUGIN, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  Plugin(Plugin const&) = delete;
  Plugin& operator=(Plugin const&) = delete;
  ~Plugin() { dlclose(handle_); }

  template <class Function>
  Function* find(char const* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace berth::test
