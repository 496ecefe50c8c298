#include <cerrno>
#include <chrono>
#include <random>
#include <string>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/lock.hpp>

namespace berth::detail {
namespace {

constexpr char const* cannot_lock = "cannot be locked";
constexpr std::size_t token_bytes = 16;

int open_lock(std::string const& file) {
  std::string const path = file + ".berth-lock";
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
  int opened = open(path.c_str(), flags | O_CREAT | O_EXCL, 0666);
  if (opened < 0 && errno == EEXIST) opened = open(path.c_str(), flags);
  return opened;
}

/// Whoever may write the cache must be able to lock it. Only the lock's owner can see to that.
void share_like(int lock, std::string const& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return;
  [[maybe_unused]] int const owned = fchown(lock, static_cast<uid_t>(-1), status.st_gid);
  fchmod(lock, (status.st_mode & 0666) | 0600);
}

bool set_lock(int lock, short type) {
  struct flock whole{};
  whole.l_type = type;
  whole.l_whence = SEEK_SET;
  return fcntl(lock, F_OFD_SETLK, &whole) == 0;
}

/// Each holder leaves a token of its own in the lock's file.
std::string read_token(int lock) {
  std::string token(token_bytes, ' ');
  if (pread(lock, token.data(), token.size(), 0) < 0) fail_call(cannot_lock);
  return token.find_first_not_of("0123456789abcdef") == std::string::npos ? token : "";
}

void wait_for_lock(int lock, std::chrono::milliseconds patience, std::random_device& random) {
  using Clock = std::chrono::steady_clock;
  auto const start = Clock::now();
  auto moved = start;
  std::string holder;
  for (unsigned pause = 500; !set_lock(lock, F_WRLCK); pause += pause < 50'000 ? pause / 2 : 0) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) fail_call(cannot_lock);
    auto const now = Clock::now();
    if (std::string const token = read_token(lock); token != holder) {
      holder = token;
      moved = now;
    }
    if (now - moved >= patience || now - start >= 12 * patience) {
      throw LockTimeout("stays locked by another writer");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % pause));
  }
}

}  // namespace

WriterLock::WriterLock(std::string const& file, std::chrono::milliseconds patience)
    : descriptor_(open_lock(file), "cannot be written") {
  int const lock = descriptor_.get();
  struct stat status{};
  if (fstat(lock, &status) != 0) fail_call(cannot_lock);
  if (!S_ISREG(status.st_mode)) fail(cannot_lock, ": its .berth-lock is not a regular file");
  share_like(lock, file);
  std::random_device random;
  wait_for_lock(lock, patience, random);

  std::string const stem = file + ".berth-";
  if (std::string const last = read_token(lock); !last.empty()) unlink((stem + last).c_str());
  std::string bytes(token_bytes / 2, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random());
  std::string const token = hexadecimal(bytes);
  if (pwrite(lock, token.data(), token.size(), 0) < 0) fail_call("cannot be written");
  temporary_ = stem + token;
}

// Closing is not enough while a child process has a copy of the descriptor.
WriterLock::~WriterLock() {
  set_lock(descriptor_.get(), F_UNLCK);
}

}  // namespace berth::detail
