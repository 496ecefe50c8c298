#include <algorithm>
#include <cstddef>
#include <cstring>

#include <berth/backends/host/loaded_objects.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::detail {

std::string_view LoadedObject::bytes(Segment const& segment) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<char const*>(base + segment.p_vaddr), segment.p_filesz};
}

bool LoadedObject::holds(void const* address) const {
  return std::ranges::any_of(segments, [&](Segment const& segment) {
    return segment.p_type == PT_LOAD &&
           reinterpret_cast<std::uintptr_t>(address) - (base + segment.p_vaddr) < segment.p_memsz;
  });
}

std::string_view LoadedObject::note(std::string_view name, unsigned type) const {
  for (Segment const& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    std::string_view const notes = bytes(segment);
    std::size_t const alignment = segment.p_align == 8 ? 8 : 4;
    ElfW(Nhdr) header{};
    for (std::size_t at = 0; at + sizeof header <= notes.size();) {
      std::memcpy(&header, &notes[at], sizeof header);
      std::size_t const value = round_up(at + sizeof header + header.n_namesz, alignment);
      if (value + header.n_descsz > notes.size()) break;
      if (header.n_type == type && header.n_namesz == name.size() + 1 &&
          notes.substr(at + sizeof header, name.size()) == name) {
        return notes.substr(value, header.n_descsz);
      }
      at = round_up(value + header.n_descsz, alignment);
    }
  }
  return {};
}

void for_each_loaded_object(FunctionRef<bool(LoadedObject const&)> visit) {
  auto const each = [](dl_phdr_info* info, std::size_t /*size*/, void* erased) {
    LoadedObject const object{
        info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}, info->dlpi_subs};
    return (*static_cast<decltype(visit)*>(erased))(object) ? 0 : 1;
  };
  dl_iterate_phdr(each, &visit);
}

}  // namespace berth::detail
