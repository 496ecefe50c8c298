// A temporary folder for the files of a program's runs.
#pragma once

#include <string>

#include <berth/tools/process/temporary_folder.hpp>

namespace berth::apps::tuner {

/// It is made beside the file `cache`, which the ranks on other machines must be able to reach as
/// well. Throws an Error if that file could not be written.
detail::TemporaryFolder make_work_folder(std::string const& cache);

}  // namespace berth::apps::tuner
