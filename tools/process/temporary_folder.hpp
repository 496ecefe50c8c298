// A folder for the files that other programs read and write on Berth's behalf.
#pragma once

#include <string>

namespace berth::detail {

/// It is removed, with its contents, when the object ends.
class TemporaryFolder {
 public:
  /// Makes it in TMPDIR.
  TemporaryFolder();
  /// Its name is `prefix` and six random characters.
  TemporaryFolder(std::string const& parent, char const* prefix);
  TemporaryFolder(TemporaryFolder const&) = delete;
  TemporaryFolder& operator=(TemporaryFolder const&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string file(std::string const& name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

}  // namespace berth::detail
