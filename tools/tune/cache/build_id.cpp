#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include <berth/backends/host/loaded_objects.hpp>
#include <berth/tools/tune/cache/build_id.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

/// The object that holds `code`; the executable, which the loader lists first, if none does.
LoadedObject object_holding(void const* code) {
  LoadedObject found;
  for_each_loaded_object([&](LoadedObject const& object) {
    bool const holds = code == nullptr || object.holds(code);
    if (holds || found.segments.empty()) found = object;
    return !holds;
  });
  return found;
}

std::string identify(LoadedObject const& object) {
  if (auto const id = object.note("GNU", NT_GNU_BUILD_ID); !id.empty()) return hexadecimal(id);
  std::size_t digest = 0;
  for (auto const& segment : object.segments) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R) {
      digest = digest * 31 + std::hash<std::string_view>{}(object.bytes(segment));
    }
  }
  return "digest-" + hexadecimal({reinterpret_cast<char const*>(&digest), sizeof digest});
}

}  // namespace

std::string const& BuildIds::of(void const* code) {
  LoadedObject const executable = object_holding(nullptr);
  if (executable_.empty()) executable_ = identify(executable);
  if (executable.unloads != unloads_) {
    by_code_.clear();
    by_object_.clear();
    unloads_ = executable.unloads;
  }

  std::string const*& known = by_code_[code];
  if (known != nullptr) return *known;
  LoadedObject const object = object_holding(code);
  if (object.segments.data() == executable.segments.data()) {
    known = &executable_;
  } else {
    std::string& id = by_object_[object.base];
    if (id.empty()) id = executable_ + "+" + identify(object);
    known = &id;
  }
  return *known;
}

}  // namespace berth::detail
