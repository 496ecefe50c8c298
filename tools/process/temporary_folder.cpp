#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <berth/core/error.hpp>
#include <berth/tools/process/temporary_folder.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

std::string folder_for_temporaries() {
  char const* const named = std::getenv("TMPDIR");
  return named == nullptr || *named == 0 ? "/tmp" : std::filesystem::absolute(named).native();
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(folder_for_temporaries(), "berth-") {}

TemporaryFolder::TemporaryFolder(std::string const& parent, char const* prefix)
    : path_((std::filesystem::path(parent) / prefix).native() + "XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    std::string const cause = std::generic_category().message(errno);
    fail("cannot make a folder in ", printable(parent), ": ", cause);
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code left_behind;
  std::filesystem::remove_all(path_, left_behind);
}

}  // namespace berth::detail
