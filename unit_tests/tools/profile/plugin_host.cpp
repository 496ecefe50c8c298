// Loads plugins, runs them and unloads them, twice over, for profile_test.py. It has no Berth.
// It prints which of them the loader did unload.
// Usage: profile_plugin_host host|gpu PLUGIN...

#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include <dlfcn.h>

namespace {

int report_loader_error() {
  std::fprintf(stderr, "%s\n", dlerror());
  return 1;
}

int run_plugins(std::span<char* const> paths, bool on_gpu) {
  std::vector<void*> plugins;
  for (char const* const path : paths) {
    void* const plugin = plugins.emplace_back(dlopen(path, RTLD_NOW | RTLD_GLOBAL));
    void* const run = plugin != nullptr ? dlsym(plugin, "run_plugin") : nullptr;
    if (run == nullptr) return report_loader_error();
    if (int const status = reinterpret_cast<int (*)(bool)>(run)(on_gpu); status != 0) return status;
  }
  for (void* const plugin : plugins) {
    if (dlclose(plugin) != 0) return report_loader_error();
  }
  for (char const* const path : paths) {
    void* const kept = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (kept == nullptr) {
      std::printf("unloaded %s\n", path);
    } else if (dlclose(kept) != 0) {
      return report_loader_error();
    }
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  std::span const paths(argv + 2, argv + argc);
  bool const on_gpu = std::string_view(argv[1]) == "gpu";
  int const status = run_plugins(paths, on_gpu);
  return status != 0 ? status : run_plugins(paths, on_gpu);
}
