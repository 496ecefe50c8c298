// The program and its shared libraries, as the dynamic loader has them in memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <link.h>

#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

struct LoadedObject {
  using Segment = ElfW(Phdr);

  std::uintptr_t base = 0;
  std::span<Segment const> segments{};
  unsigned long long unloads = 0;  ///< Of any object, since the process began.

  [[nodiscard]] std::string_view bytes(Segment const& segment) const;
  [[nodiscard]] bool holds(void const* address) const;
  /// The value of the ELF note with this name and type; empty if there is none.
  [[nodiscard]] std::string_view note(std::string_view name, unsigned type) const;
};

/// Visits the objects in the order of their loading, the program first, until `visit` gives false.
void for_each_loaded_object(FunctionRef<bool(LoadedObject const&)> visit);

}  // namespace berth::detail
