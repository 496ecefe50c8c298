#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <dlfcn.h>

#include <berth/core/identity.hpp>
#include <berth/core/support/hash.hpp>
#include <berth/core/support/intern.hpp>

namespace berth::detail {
namespace {

/// A kernel, in terms that still hold if its shared library is loaded again at another address.
struct KnownKernel {
  std::string raw_name;
  std::string object;
  std::uintptr_t offset;

  /// Each shared library has its own KernelType for one type. Two in the same library are local
  /// types of different files, which happen to have one name.
  [[nodiscard]] bool is(KnownKernel const& other) const {
    return raw_name == other.raw_name && (object != other.object || offset == other.offset);
  }
};

KnownKernel locate(std::string raw_name, void const* address) {
  Dl_info object{};
  bool const found = dladdr(address, &object) != 0;  // It finds nothing in a static executable.
  return {std::move(raw_name), found ? object.dli_fname : "",
          reinterpret_cast<std::uintptr_t>(address) -
              reinterpret_cast<std::uintptr_t>(found ? object.dli_fbase : nullptr)};
}

/// Numbers the kernels whose names read alike, in the order of their first launches.
class KernelNames {
 public:
  std::string distinct(std::string const& name, KnownKernel kernel) {
    std::scoped_lock const lock(mutex_);
    std::vector<KnownKernel>& alike = kernels_[name];
    auto const number =
        std::ranges::find_if(alike, [&](auto& each) { return each.is(kernel); }) - alike.begin();
    if (number == std::ssize(alike)) alike.push_back(std::move(kernel));
    return number == 0 ? name : name + " (" + std::to_string(number + 1) + ")";
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<KnownKernel>> kernels_;
};

}  // namespace

std::string_view KernelType::name() {
  if (char const* const known = name_.load(std::memory_order_acquire)) return known;
  std::string raw = functor_();
  std::string readable = readable_type_name(raw);
  if (tag_ != nullptr) {
    raw += tag_();
    readable += '/' + readable_type_name(tag_());
  }
  static auto& names = *new KernelNames;  // Never destroyed, so static objects can still launch.
  std::string_view const name = intern(names.distinct(readable, locate(std::move(raw), this)));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): an interned text ends in a zero byte
  name_.store(name.data(), std::memory_order_release);
  return name;
}

std::string name_with_kernel(std::string_view label, std::string_view kernel) {
  return std::string(label) + " [" + std::string(kernel) + "]";
}

std::size_t LaunchIdentity::hash() const {
  return mixed_hash(std::hash<std::string_view>{}(label), reinterpret_cast<std::uintptr_t>(kernel));
}

}  // namespace berth::detail
