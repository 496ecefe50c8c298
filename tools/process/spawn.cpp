#include <algorithm>
#include <system_error>

#include <unistd.h>

#include <berth/core/error.hpp>
#include <berth/tools/process/spawn.hpp>

namespace berth::detail {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

}  // namespace

void check_spawn(int error) {
  if (error != 0) fail(std::generic_category().message(error));
}

std::vector<std::string> own_environment() {
  std::vector<std::string> all;
  for (char const* const* each = environ; each != nullptr && *each != nullptr; ++each) {
    all.emplace_back(*each);
  }
  return all;
}

pid_t spawn_program(std::vector<std::string> command, std::vector<std::string> environment,
                    SpawnActions const& actions, SpawnAttributes const& attributes) {
  pid_t child = 0;
  check_spawn(posix_spawnp(&child, command.front().c_str(), &actions.value, &attributes.value,
                           null_terminated(command).data(), null_terminated(environment).data()));
  return child;
}

}  // namespace berth::detail
