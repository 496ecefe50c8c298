#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <link.h>

#include <berth/tools/cache/build_id.hpp>
#include <berth/tools/cache/escape.hpp>

namespace berth::detail {
namespace {

using Segment = ElfW(Phdr);

struct LoadedObject {
  std::uintptr_t base = 0;
  std::span<Segment const> segments{};
  unsigned long long unloads = 0;  ///< Of any object, since the process began.

  [[nodiscard]] std::string_view bytes(Segment const& segment) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<char const*>(base + segment.p_vaddr), segment.p_filesz};
  }
};

/// The object that holds `code`; the executable, which the loader lists first, if none does.
LoadedObject object_holding(void const* code) {
  struct Search {
    std::uintptr_t address = 0;
    LoadedObject found{};
  } search{.address = reinterpret_cast<std::uintptr_t>(code)};

  auto const visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& [address, found] = *static_cast<Search*>(data);
    LoadedObject const object{
        info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}, info->dlpi_subs};
    bool holds = address == 0;
    for (Segment const& segment : object.segments) {
      holds = holds || (segment.p_type == PT_LOAD &&
                        address - (object.base + segment.p_vaddr) < segment.p_memsz);
    }
    if (holds || found.segments.empty()) found = object;
    return holds ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

std::string_view find_build_id(std::string_view notes, std::size_t alignment) {
  auto const aligned = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  ElfW(Nhdr) note{};
  for (std::size_t at = 0; at + sizeof note <= notes.size();) {
    std::memcpy(&note, &notes[at], sizeof note);
    std::size_t const value = aligned(at + sizeof note + note.n_namesz);
    if (value + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID &&
        notes.substr(at + sizeof note, note.n_namesz) == std::string_view("GNU\0", 4)) {
      return notes.substr(value, note.n_descsz);
    }
    at = aligned(value + note.n_descsz);
  }
  return {};
}

std::string identify(LoadedObject const& object) {
  for (Segment const& segment : object.segments) {
    if (segment.p_type != PT_NOTE) continue;
    auto const id = find_build_id(object.bytes(segment), segment.p_align == 8 ? 8 : 4);
    if (!id.empty()) return hexadecimal(id);
  }
  std::size_t digest = 0;
  for (Segment const& segment : object.segments) {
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
