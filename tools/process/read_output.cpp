#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <berth/tools/process/read_output.hpp>
#include <berth/tools/process/spawn.hpp>
#include <berth/tools/tune/cache/descriptor.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

/// A running program. It is killed if an exception comes before `wait`.
class Child {
 public:
  /// Closes `output`, so that the reader of the pipe sees its end when the program exits.
  Child(std::vector<std::string> const& command, int output, Descriptor const& errors) try {
    Descriptor const writing(output, "cannot make a pipe");
    SpawnActions actions;
    check_spawn(posix_spawn_file_actions_adddup2(&actions.value, writing.get(), STDOUT_FILENO));
    check_spawn(posix_spawn_file_actions_adddup2(&actions.value, errors.get(), STDERR_FILENO));
    id_ = spawn_program(command, own_environment(), actions, {});
  } catch (Error const& error) {
    fail("cannot run ", printable(command.front()), ": ", error.what());
  }
  Child(Child const&) = delete;
  Child& operator=(Child const&) = delete;
  ~Child() {
    if (id_ != 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
  }

  int wait() {
    pid_t const id = id_;
    id_ = 0;
    int status = 0;
    while (waitpid(id, &status, 0) < 0) {
      if (errno != EINTR) fail_call("cannot get a program's exit status");
    }
    return status;
  }

 private:
  pid_t id_ = 0;
};

void read_lines(Descriptor const& pipe, std::function<void(std::string_view)> const& take_line) {
  std::vector<char> buffer(65'536);
  std::string text;
  while (true) {
    auto const count = read(pipe.get(), buffer.data(), buffer.size());
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_call("cannot read a program's output");
    text.append(buffer.data(), static_cast<std::size_t>(count));
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos;
         start = end + 1) {
      take_line(std::string_view(text).substr(start, end - start));
    }
    text.erase(0, start);
    // cuobjdump writes millions of lines one by one. Waking this process for each would take
    // longer than all of its own work.
    if (count < 4096) std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  if (!text.empty()) take_line(text);
}

std::string last_line(Descriptor const& file) {
  std::array<char, 1000> buffer{};
  struct stat status{};
  if (fstat(file.get(), &status) != 0) fail_call("cannot read a program's messages");
  auto const count = pread(file.get(), buffer.data(), buffer.size(),
                           std::max<off_t>(0, status.st_size - std::ssize(buffer)));
  if (count < 0) fail_call("cannot read a program's messages");
  std::string_view text(buffer.data(), static_cast<std::size_t>(count));
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  return printable(text.substr(text.rfind('\n') + 1));
}

}  // namespace

void read_output(std::vector<std::string> const& command,
                 std::function<void(std::string_view)> const& take_line) {
  Descriptor const errors(memfd_create("errors", MFD_CLOEXEC), "cannot make a temporary file");
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_call("cannot make a pipe");
  Descriptor const reading(ends[0], "cannot make a pipe");
  Child child(command, ends[1], errors);
  read_lines(reading, take_line);

  int const status = child.wait();
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return;
  std::string const message = last_line(errors);
  fail(printable(command.front()), WIFEXITED(status) ? " exited with " : " was ended by signal ",
       WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), message.empty() ? "" : ": ",
       message);
}

}  // namespace berth::detail
