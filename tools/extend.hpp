// What the author of a kernel library needs beyond <berth/berth.hpp>, in the namespace
// berth::extend. docs/extending.md is the manual. Berth's own kernels/ use nothing else.
#pragma once

#include <berth/tools/berth.hpp>
#include <berth/tools/extend/device_code.hpp>
#include <berth/tools/extend/host_threads.hpp>
#include <berth/tools/extend/memory.hpp>
#include <berth/tools/extend/numbers.hpp>
#include <berth/tools/extend/operation.hpp>
#include <berth/tools/extend/policy.hpp>
#include <berth/tools/extend/tuning.hpp>
#include <berth/tools/extend/workspace.hpp>
