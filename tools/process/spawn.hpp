// Starts a program, without a shell.
#pragma once

#include <string>
#include <vector>

#include <spawn.h>

namespace berth::detail {

/// For the functions of `posix_spawn`, which return their error. Throws an Error unless it is 0.
void check_spawn(int error);

template <class T, int (*Init)(T*), int (*Destroy)(T*)>
struct SpawnObject {
  SpawnObject() { check_spawn(Init(&value)); }
  SpawnObject(SpawnObject const&) = delete;
  SpawnObject& operator=(SpawnObject const&) = delete;
  ~SpawnObject() { Destroy(&value); }

  T value{};
};

using SpawnActions = SpawnObject<posix_spawn_file_actions_t, posix_spawn_file_actions_init,
                                 posix_spawn_file_actions_destroy>;
using SpawnAttributes =
    SpawnObject<posix_spawnattr_t, posix_spawnattr_init, posix_spawnattr_destroy>;

/// This process's variables, each as NAME=VALUE.
std::vector<std::string> own_environment();

/// Looks for the program in PATH, if its name has no slash.
pid_t spawn_program(std::vector<std::string> command, std::vector<std::string> environment,
                    SpawnActions const& actions, SpawnAttributes const& attributes);

}  // namespace berth::detail
