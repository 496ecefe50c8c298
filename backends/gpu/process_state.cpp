// A symbol cannot be relied on to join the copies: a program exports none to its plugins, and
// libraries hide theirs. So each copy has an ELF note that leads to its state, which the dynamic
// loader shows to all, and all use the state of the copy that was loaded first.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <berth/backends/gpu/process_state.hpp>
#include <berth/backends/host/keep_loaded.hpp>
#include <berth/backends/host/loaded_objects.hpp>

extern "C" {
// NOLINTNEXTLINE(misc-use-internal-linkage): the note names it
[[gnu::used,
  gnu::visibility("hidden")]] constinit berth::detail::ProcessState berth_detail_process_state{};
}

// The note has the lengths of its name and value, its type, which is the state's version, the name,
// and as its value the distance from there to the state.
asm(".pushsection .note.berth, \"a\", %note\n"
    ".balign 4\n"
    ".long 6, 4, 1\n"
    ".asciz \"Berth\"\n"
    ".balign 4\n"
    ".long berth_detail_process_state - .\n"
    ".popsection");

namespace berth::detail {
namespace {

constexpr unsigned state_version = 1;
static_assert(std::is_trivially_destructible_v<ProcessState>, "static objects may still use it");

ProcessState& find_first_state() {
  ProcessState* first = &berth_detail_process_state;
  for_each_loaded_object([&](LoadedObject const& object) {
    std::string_view const value = object.note("Berth", state_version);
    std::int32_t distance = 0;
    if (value.size() != sizeof distance) return true;
    std::memcpy(&distance, value.data(), sizeof distance);
    std::intptr_t const address = reinterpret_cast<std::intptr_t>(value.data()) + distance;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the state is no part of the note's object
    first = reinterpret_cast<ProcessState*>(address);
    return false;
  });
  keep_loaded(first);
  keep_loaded(&berth_detail_process_state);
  return *first;
}

}  // namespace

ProcessState& process_state() {
  static ProcessState& state = find_first_state();
  return state;
}

}  // namespace berth::detail
