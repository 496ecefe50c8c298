// A temporary folder for the files of a program's runs.
#pragma once

#include <filesystem>
#include <string>

namespace berth::apps::tuner {

class WorkFolder {
 public:
  /// It is made beside the file `cache`, which the ranks on other machines must be able to reach
  /// as well. Throws an Error if that file could not be written.
  explicit WorkFolder(std::string const& cache);
  WorkFolder(WorkFolder const&) = delete;
  WorkFolder& operator=(WorkFolder const&) = delete;
  ~WorkFolder();

  [[nodiscard]] std::string file(char const* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace berth::apps::tuner
