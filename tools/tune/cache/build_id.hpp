// Tells one build of a program from another.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace berth::detail {

/// Remembers what it has found, until a shared object is unloaded. For one thread at a time.
class BuildIds {
 public:
  /// The executable's, then "+" and that of the shared object which holds `code`, if one does.
  /// An object that was linked without a build ID has a digest of its code and constants instead.
  std::string const& of(void const* code);

 private:
  std::string executable_;
  std::map<std::uintptr_t, std::string> by_object_;
  std::map<void const*, std::string const*> by_code_;
  unsigned long long unloads_ = 0;
};

}  // namespace berth::detail
