#include <fstream>
#include <vector>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/amd.hpp>
#include <berth/tools/inspect/amd_metadata.hpp>
#include <berth/tools/inspect/mapped_file.hpp>
#include <berth/tools/inspect/signatures.hpp>
#include <berth/tools/inspect/vendor_tools.hpp>
#include <berth/tools/process/read_output.hpp>
#include <berth/tools/process/temporary_folder.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

/// Writes a bundle's entries for AMD's GPUs into `folder`, and returns their paths.
std::vector<std::string> unbundle(std::string const& bundler, std::string_view bundle,
                                  TemporaryFolder const& folder) {
  std::string const path = folder.file("bundle");
  std::ofstream file(path, std::ios::binary);
  file << bundle;
  file.close();
  if (!file) fail("cannot write ", printable(path));

  std::vector<std::string> command{bundler, "--type=o", "--input=" + path, "--list"};
  std::vector<std::string> targets;
  read_output(command, [&](std::string_view target) {
    if (!target.starts_with("host-")) targets.emplace_back(target);
  });
  std::vector<std::string> entries;
  command.back() = "--unbundle";
  for (std::string const& target : targets) {
    entries.push_back(folder.file(std::to_string(entries.size())));
    command.push_back("--targets=" + target);
    command.push_back("--output=" + entries.back());
  }
  if (!entries.empty()) read_output(command, [](std::string_view /*line*/) {});
  return entries;
}

void read_code_objects(std::string const& readelf, std::vector<std::string> command,
                       AmdMetadata& metadata) {
  command.insert(command.begin(), {readelf, "--notes"});
  read_output(command, [&](std::string_view line) { metadata.read_line(line); });
}

}  // namespace

BinaryContents read_amd_code(std::string const& path, std::string_view bytes) {
  AmdMetadata metadata;
  bool bitcode = has_amd_bitcode(bytes);
  if (is_amd_code_object(bytes)) {
    read_code_objects(find_llvm_tool("llvm-readelf"), {path}, metadata);
  } else if (auto const bundles = offload_bundles(bytes); !bundles.empty()) {
    std::string const bundler = find_llvm_tool("clang-offload-bundler");
    std::string const readelf = find_llvm_tool("llvm-readelf");
    TemporaryFolder const folder;
    for (std::string_view const bundle : bundles) {
      std::vector<std::string> objects = unbundle(bundler, bundle, folder);
      bitcode |= std::erase_if(objects, [](std::string const& entry) {
                   MappedFile const file(entry);
                   check_complete(file.bytes());
                   return !is_amd_code_object(file.bytes());
                 }) > 0;
      if (!objects.empty()) read_code_objects(readelf, objects, metadata);
    }
  }
  BinaryContents contents = std::move(metadata).contents();
  if (bitcode) {
    contents.notes.emplace_back(
        "has bitcode for AMD's GPUs, as -fgpu-rdc gives, which has no registers until it is "
        "linked; name the linked program or library for those kernels");
  }
  return contents;
}

}  // namespace berth::detail
