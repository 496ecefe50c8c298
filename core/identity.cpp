#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <dlfcn.h>

#include <berth/core/identity.hpp>
#include <berth/core/kernel_name.hpp>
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

/// The result lasts, and a zero byte follows it.
char const* distinct_name(std::string const& readable, KnownKernel kernel) {
  static auto& names = *new KernelNames;  // Never destroyed, so static objects can still launch.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): an interned text ends in a zero byte
  return intern(names.distinct(readable, std::move(kernel))).data();
}

KernelType& type_of_function(std::string_view symbol, KnownKernel kernel, void const* code) {
  static auto& mutex = *new std::mutex;
  static auto& types = *new std::map<std::pair<char const*, void const*>, KernelType>;
  char const* const name = distinct_name(readable_function_name(symbol), std::move(kernel));
  std::scoped_lock const lock(mutex);
  return types.try_emplace({name, code}, name, code).first->second;
}

}  // namespace

KernelType& type_of_global_function(std::string_view symbol, void const* function) {
  return type_of_function(symbol, locate(std::string(symbol), function), function);
}

KernelType& type_of_loaded_kernel(std::string_view symbol, KernelFacts const& facts) {
  std::size_t const digest = mixed_hash(facts.registers, facts.static_shared, facts.local_memory);
  return type_of_function(symbol, {std::string(symbol), "(loaded)", digest}, nullptr);
}

std::string_view KernelType::name() {
  if (char const* const known = name_.load(std::memory_order_acquire)) return known;
  std::string raw = functor_();
  std::string readable = readable_type_name(raw);
  if (tag_ != nullptr) {
    raw += tag_();
    readable += '/' + readable_type_name(tag_());
  }
  char const* const name = distinct_name(readable, locate(std::move(raw), this));
  name_.store(name, std::memory_order_release);
  return name;
}

std::string name_with_kernel(std::string_view label, std::string_view kernel) {
  return std::string(label) + " [" + std::string(kernel) + "]";
}

std::size_t LaunchIdentity::hash() const {
  return mixed_hash(std::hash<std::string_view>{}(label), reinterpret_cast<std::uintptr_t>(kernel));
}

}  // namespace berth::detail
