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

#include <berth/tools/tune/cache/descriptor.hpp>
#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/cache/format.hpp>
#include <berth/tools/tune/cache/lock.hpp>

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

std::string read_text(std::string const& path, std::size_t offset = 0) {
  constexpr std::size_t step = std::size_t{1} << 16;
  auto const status = regular_file(path);
  if (!status) return {};
  if (std::cmp_greater(status->st_size, max_cache_bytes)) {
    fail("is larger than ", max_cache_bytes >> 20, " MiB");
  }
  // On NFS, a file that another machine replaces goes stale under its readers.
  for (int attempts_left = 5;; --attempts_left) {
    int const opened = open(path.c_str(), reading);
    if (opened < 0 && errno == ENOENT) return {};  // A writer has just removed this journal.
    Descriptor const file(opened, cannot_read);
    std::string text;
    for (;;) {
      std::size_t const size = text.size();
      text.resize(size + step);
      ssize_t const count = pread(file.get(), &text[size], step, static_cast<off_t>(offset + size));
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

void copy_permissions(FileStatus const& from, Descriptor const& file) {
  // Only root can keep the owner, only a member the group, and some file systems have neither.
  [[maybe_unused]] bool const kept = fchown(file.get(), from.st_uid, from.st_gid) == 0 ||
                                     fchown(file.get(), static_cast<uid_t>(-1), from.st_gid) == 0;
  if (fchmod(file.get(), from.st_mode & 0777) != 0 && errno != EPERM && errno != ENOTSUP) {
    fail_call(cannot_write);
  }
}

void write_and_sync(Descriptor const& file, std::string_view text) {
  while (!text.empty()) {
    ssize_t const count = write(file.get(), text.data(), text.size());
    if (count < 0 && errno != EINTR) fail_call(cannot_write);
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  if (fsync(file.get()) != 0 && errno != EINVAL) fail_call(cannot_write);
}

/// Makes a new file, with the permissions of `like` if there is one.
void write_text(std::string const& path, std::string_view text,
                std::optional<FileStatus> const& like) {
  Descriptor const file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, like ? 0600 : 0666),
      cannot_write);
  if (like) copy_permissions(*like, file);
  write_and_sync(file, text);
}

fs::path folder_of(fs::path const& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

/// Makes a rename last through a power cut. Where it cannot, either file is still a whole one.
void sync_folder(fs::path const& folder) {
  int const opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened >= 0) fsync(Descriptor(opened, cannot_write).get());
}

void replace_file(std::string const& path, std::string const& temporary, std::string_view text,
                  std::optional<FileStatus> const& like) {
  try {
    write_text(temporary, text, like);
    if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_call(cannot_write);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
  sync_folder(folder_of(path));
}

/// The file that a writer must lock and replace, in a folder that exists.
fs::path file_to_write(std::string const& path) {
  // A rename would get round the permissions of a file that its owner has made read-only.
  if (regular_file(path) && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
    fail_call(cannot_write);
  }
  fs::path file = follow_links(path);
  std::error_code error;
  fs::create_directories(folder_of(file), error);
  if (error) fail(cannot_write, ": ", error.message());
  return file;
}

std::string journal_of(std::string const& path) {
  return follow_links(path).string() + ".berth-journal";
}

bool may_have_journal(std::string const& path) {
  auto const status = regular_file(path);
  return status && std::cmp_greater_equal(status->st_size, least_bytes_for_journal);
}

std::vector<FiledEntry> journal_entries(std::string const& path, std::size_t& offset) {
  if (!may_have_journal(path)) return {};
  std::string text;
  try {
    text = read_text(journal_of(path), offset);
  } catch (Error const& error) {
    fail("has a .berth-journal that ", error.what());
  }
  std::vector<FiledEntry> entries;
  std::size_t start = 0;
  // A last line without its end is still being written.
  for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n', start)) {
    try {
      if (end > start)
        entries.push_back(parse_entry(std::string_view(text).substr(start, end - start)));
    } catch (Error const&) {  // NOLINT(bugprone-empty-catch): a killed writer leaves half a line.
    }
    start = end + 1;
  }
  offset += start;
  return entries;
}

/// `text` gets that of the file.
CacheContents read_with_journal(std::string const& path, std::string& text) {
  // The journal comes first: a writer that removes it meanwhile has put its entries in the file.
  std::size_t offset = 0;
  std::vector<FiledEntry> more = journal_entries(path, offset);
  text = read_text(path);
  CacheContents contents = parse_cache(text);
  if (!more.empty()) merge_entries(contents, std::move(more));
  return contents;
}

}  // namespace

FileStamp cache_file_stamp(std::string const& path) {
  return naming_file(path, [&] { return stamp_of(path); });
}

CacheContents read_cache_file(std::string const& path) {
  std::string text;
  return naming_file(path, [&] { return read_with_journal(path, text); });
}

std::vector<FiledEntry> read_cache_journal(std::string const& path, std::size_t& offset) {
  return naming_file(path, [&] { return journal_entries(path, offset); });
}

bool append_to_cache_journal(std::string const& path, std::vector<FiledEntry> const& entries,
                             std::chrono::milliseconds patience) {
  return naming_file(path, [&] {
    if (!may_have_journal(path)) return false;
    std::string text = "\n";  // It ends any half line that a killed writer has left.
    for (FiledEntry const& each : entries) text += format_entry(each) + '\n';

    fs::path const file = file_to_write(path);
    WriterLock const lock(file, patience);
    std::string const journal = journal_of(file);
    auto const old = regular_file(journal);
    std::size_t const bytes = text.size() + (old ? static_cast<std::size_t>(old->st_size) : 0);
    if (bytes > max_journal_bytes || !may_have_journal(file)) return false;
    if (old) {
      constexpr int appending = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
      write_and_sync(Descriptor(open(journal.c_str(), appending), cannot_write), text);
    } else {
      // By way of a rename, so that no reader meets it before it has the file's permissions.
      replace_file(journal, lock.temporary(), text, regular_file(file));
    }
    return true;
  });
}

CacheUpdate update_cache_file(std::string const& path, FunctionRef<void(CacheContents&)> edit,
                              std::chrono::milliseconds patience) {
  return naming_file(path, [&] {
    fs::path const file = file_to_write(path);
    WriterLock const lock(file, patience);
    std::string old_text;
    CacheUpdate update{.contents = read_with_journal(file, old_text)};
    edit(update.contents);
    std::size_t const entries = update.contents.entries.size();
    std::string const text = format_cache(update.contents);
    update.dropped = entries - update.contents.entries.size();
    // Without a new stamp, readers would keep their offsets into a journal that is gone.
    std::string const journal = journal_of(file);
    if (text != old_text || access(journal.c_str(), F_OK) == 0) {
      replace_file(file, lock.temporary(), text, regular_file(file));
      unlink(journal.c_str());  // If it stays, it only repeats what the file holds.
    }
    update.stamp = stamp_of(file);
    return update;
  });
}

}  // namespace berth::detail
