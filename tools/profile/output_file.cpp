#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <berth/tools/profile/output_file.hpp>
#include <berth/tools/tune/cache/descriptor.hpp>

namespace berth::detail::profile {
namespace {

using Inode = struct stat;

constexpr char const* unwritable = "cannot be written";

std::optional<Inode> existing_output(std::string const& path) {
  Inode found{};
  if (stat(path.c_str(), &found) != 0) {
    if (errno != ENOENT || path.ends_with('/')) fail_call(unwritable);
    return std::nullopt;
  }
  if (S_ISDIR(found.st_mode)) fail(unwritable, ": it is a folder");
  return found;
}

std::optional<int> standard_stream(std::optional<Inode> const& file) {
  for (int const stream : {STDOUT_FILENO, STDERR_FILENO}) {
    Inode behind{};
    if (file && fstat(stream, &behind) == 0 && behind.st_dev == file->st_dev &&
        behind.st_ino == file->st_ino) {
      return stream;
    }
  }
  return std::nullopt;
}

/// A rename would get round the permissions of a file that its owner has made read-only.
void require_permission(std::string const& path) {
  if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_call(unwritable);
}

void pour(int descriptor, FunctionRef<void(Sink)> produce) {
  constexpr std::size_t batch = std::size_t{1} << 16;
  std::string held;
  auto const flush = [&] {
    for (std::size_t done = 0; done < held.size();) {
      ssize_t const count = write(descriptor, &held[done], held.size() - done);
      if (count >= 0) {
        done += static_cast<std::size_t>(count);
      } else if (errno != EINTR) {
        fail_call(unwritable);
      }
    }
    held.clear();
  };
  produce([&](std::string_view text) {
    held += text;
    if (held.size() >= batch) flush();
  });
  flush();
}

/// A new file beside the one that a path leads to. It is removed unless it takes that one's place.
class Draft {
 public:
  explicit Draft(std::string const& path)
      : target_(behind_links(path)), file_(create(), unwritable) {}
  Draft(Draft const&) = delete;
  Draft& operator=(Draft const&) = delete;
  ~Draft() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  [[nodiscard]] int descriptor() const { return file_.get(); }

  void publish() {
    if (fsync(file_.get()) != 0 && errno != EINVAL) fail_call(unwritable);
    if (std::rename(name_.c_str(), target_.c_str()) != 0) fail_call(unwritable);
    name_.clear();
  }

 private:
  /// The file need not exist. `stat` has refused a circle of links.
  static std::filesystem::path behind_links(std::filesystem::path path) {
    std::error_code error;
    for (int left = 40; left > 0 && is_symlink(symlink_status(path, error)); --left) {
      path = path.parent_path() / read_symlink(path, error);
    }
    return path;
  }

  /// Processes on different machines can have the same number.
  int create() {
    for (int attempt = 0;; ++attempt) {
      name_ = target_.parent_path() /
              (".berth-draft-" + std::to_string(getpid()) + "-" + std::to_string(attempt));
      int const opened = open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (opened >= 0 || errno != EEXIST) return opened;
    }
  }

  std::filesystem::path target_;
  std::filesystem::path name_;
  Descriptor file_;
};

}  // namespace

void check_output(std::string const& path) {
  auto const old = existing_output(path);
  if (standard_stream(old)) return;
  if (old) require_permission(path);
  if (!old || S_ISREG(old->st_mode)) Draft const trial(path);
}

void write_output(std::string const& path, FunctionRef<void(Sink)> write) {
  auto const old = existing_output(path);
  if (auto const stream = standard_stream(old)) {
    pour(*stream, write);
  } else if (old && !S_ISREG(old->st_mode)) {
    // A pipe that nobody reads must fail, not hang.
    Descriptor const file(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
                          unwritable);
    if (fcntl(file.get(), F_SETFL, 0) != 0) fail_call(unwritable);
    pour(file.get(), write);
  } else {
    if (old) require_permission(path);
    Draft draft(path);
    if (old && fchmod(draft.descriptor(), old->st_mode & 0777U) != 0 && errno != EPERM &&
        errno != ENOTSUP) {
      fail_call(unwritable);
    }
    pour(draft.descriptor(), write);
    draft.publish();
  }
}

}  // namespace berth::detail::profile
