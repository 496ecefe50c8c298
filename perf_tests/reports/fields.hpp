// The fields that the JSON and the CSV share.
#pragma once

#include "common/program.hpp"
#include "reports/report.hpp"

namespace berth::bench {

/// Every field, always in the same order. One that the row lacks is null; no number is infinite.
apps::Json fields_of(Row const& row);

/// The same for the options.
apps::Json fields_of(Options const& options);

}  // namespace berth::bench
