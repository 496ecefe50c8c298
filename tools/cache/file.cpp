#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <berth/tools/cache/descriptor.hpp>
#include <berth/tools/cache/escape.hpp>
#include <berth/tools/cache/file.hpp>
#include <berth/tools/cache/format.hpp>
#include <berth/tools/cache/lock.hpp>

namespace berth::detail {
namespace {

namespace fs = std::filesystem;
using FileStatus = struct stat;

constexpr char const* cannot_read = "cannot be read";
constexpr char const* cannot_write = "cannot be written";
constexpr int reading = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

template <class Body>
auto naming_file(std::string const& path, Body const& body) {
  try {
    require_cache_format();
    return body();
  } catch (LockTimeout const& error) {
    throw LockTimeout(printable(path) + " " + error.what());
  } catch (Error const& error) {
    fail(printable(path), " ", error.what());
  }
}

/// Nothing if there is no such file. It comes before `open`, which may disturb a device or a FIFO.
std::optional<FileStatus> regular_file(std::string const& path) {
  if (path.find('\0') != std::string::npos) fail("has a zero byte in its name");
  if (path.ends_with('/')) fail("names a folder, not a regular file");
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    fail_call(cannot_read);
  }
  if (!S_ISREG(status.st_mode)) fail("is not a regular file");
  return status;
}

FileStamp stamp_of(std::string const& path) {
  if (!regular_file(path)) return {};
  // On NFS, only opening a file is sure to ask the server.
  Descriptor const file(open(path.c_str(), reading), cannot_read);
  FileStatus status{};
  if (fstat(file.get(), &status) != 0) fail_call(cannot_read);
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec, status.st_ctim.tv_nsec};
}

std::string read_text(std::string const& path) {
  constexpr std::size_t step = std::size_t{1} << 16;
  auto const status = regular_file(path);
  if (!status) return {};
  if (std::cmp_greater(status->st_size, max_cache_bytes)) {
    fail("is larger than ", max_cache_bytes >> 20, " MiB");
  }
  // On NFS, a file that another machine replaces goes stale under its readers.
  for (int attempts_left = 5;; --attempts_left) {
    Descriptor const file(open(path.c_str(), reading), cannot_read);
    std::string text;
    for (;;) {
      std::size_t const size = text.size();
      text.resize(size + step);
      ssize_t const count = read(file.get(), &text[size], step);
      if (count < 0 && errno == ESTALE && attempts_left > 0) break;
      if (count < 0 && errno != EINTR) fail_call(cannot_read);
      text.resize(count < 0 ? size : size + static_cast<std::size_t>(count));
      if (count == 0 || text.size() > max_cache_bytes) return text;
    }
  }
}

/// The file that `path` leads to, which need not exist yet.
fs::path follow_links(fs::path path) {
  for (int links = 0; links < 40; ++links) {
    std::error_code no_link;
    fs::path const target = fs::read_symlink(path, no_link);
    if (no_link) return path;
    path = path.parent_path() / target;
  }
  fail("has too many levels of symbolic links");
}

void write_text(std::string const& path, std::string_view text,
                std::optional<FileStatus> const& old) {
  Descriptor const file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666), cannot_write);
  if (old) {
    // Only root can keep the owner, only a member the group, and some file systems have neither.
    [[maybe_unused]] bool const kept = fchown(file.get(), old->st_uid, old->st_gid) == 0 ||
                                       fchown(file.get(), static_cast<uid_t>(-1), old->st_gid) == 0;
    if (fchmod(file.get(), old->st_mode & 0777) != 0 && errno != EPERM && errno != ENOTSUP) {
      fail_call(cannot_write);
    }
  }
  while (!text.empty()) {
    ssize_t const count = write(file.get(), text.data(), text.size());
    if (count < 0 && errno != EINTR) fail_call(cannot_write);
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  if (fsync(file.get()) != 0 && errno != EINVAL) fail_call(cannot_write);
}

/// Makes a rename last through a power cut. Where it cannot, either file is still a whole one.
void sync_folder(fs::path const& folder) {
  int const opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened >= 0) fsync(Descriptor(opened, cannot_write).get());
}

void replace_file(std::string const& path, std::string const& temporary, std::string_view text) {
  try {
    write_text(temporary, text, regular_file(path));
    if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_call(cannot_write);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

FileStamp cache_file_stamp(std::string const& path) {
  return naming_file(path, [&] { return stamp_of(path); });
}

CacheContents read_cache_file(std::string const& path) {
  return naming_file(path, [&] { return parse_cache(read_text(path)); });
}

CacheUpdate update_cache_file(std::string const& path, FunctionRef<void(CacheContents&)> edit,
                              std::chrono::milliseconds patience) {
  return naming_file(path, [&] {
    // A rename would get round the permissions of a file that its owner has made read-only.
    if (regular_file(path) && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
      fail_call(cannot_write);
    }
    fs::path const file = follow_links(path);
    fs::path const folder = file.has_parent_path() ? file.parent_path() : ".";
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) fail(cannot_write, ": ", error.message());

    WriterLock const lock(file, patience);
    std::string const old_text = read_text(file);
    CacheUpdate update{.contents = parse_cache(old_text)};
    edit(update.contents);
    std::size_t const entries = update.contents.entries.size();
    std::string const text = format_cache(update.contents);
    update.dropped = entries - update.contents.entries.size();
    if (text != old_text) {
      replace_file(file, lock.temporary(), text);
      sync_folder(folder);
    }
    update.stamp = stamp_of(file);
    return update;
  });
}

}  // namespace berth::detail
