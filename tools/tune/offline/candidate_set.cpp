#include <algorithm>
#include <set>

#include <berth/config.hpp>
#include <berth/tools/tune/offline/candidate_set.hpp>
#include <berth/tools/tune/stored.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif

namespace berth::detail {
namespace {

/// Advances `point` to the next grid point, the last axis fastest. False once it has wrapped to the
/// first.
bool next_point(GridPoint& point, std::vector<std::size_t> const& sizes) {
  for (std::size_t axis = point.size(); axis-- > 0;) {
    if (++point[axis] < sizes[axis]) return true;
    point[axis] = 0;
  }
  return false;
}

void check_parameters(std::vector<Parameter> const& parameters) {
  std::set<std::string_view> names;
  for (auto const& [name, values] : parameters) {
    if (name.empty()) fail("a parameter has no name");
    if (values.empty()) fail("the parameter '", name, "' has no values");
    if (!names.insert(name).second) fail("there are two parameters named '", name, "'");
  }
}

}  // namespace

CandidateSet::CandidateSet(Workload const& workload, TuneOptions const& options)
    : workload_(workload), options_(options) {
  check_parameters(options.parameters);
  for (Parameter const& parameter : options.parameters) sizes_.push_back(parameter.values.size());
  find_baseline();

  if (options.candidates.empty()) axes_ = usual_axes(baseline_plan_, box_rank_);
  for (Candidates const& list : options.candidates)
    axes_.push_back(axis_of(list, baseline_plan_.request));
  for (SettingAxis const& axis : axes_) {
    sizes_.push_back(axis.values.size());
    baseline().point.push_back(axis.home);
  }
}

void CandidateSet::find_baseline() {
  constexpr int most_tries = 1'000'000;
  GridPoint choices(sizes_.size());
  for (int tries = 1; add_candidate(choices, {}) == nullptr; ++tries) {
    instances_.erase(choices);
    if (next_point(choices, sizes_) && tries < most_tries) continue;
    if (!first_fault_.empty()) fail(first_fault_);
    fail("the constraint rules out ",
         tries < most_tries ? "every choice" : "the first million choices",
         " of the parameters; list values that meet it first");
  }
}

CandidateSet::Instance& CandidateSet::instance_for(GridPoint const& choices) {
  if (auto const known = instances_.find(choices); known != instances_.end()) return known->second;
  std::vector<Parameters::Named> values;
  values.reserve(choices.size());
  for (std::size_t i = 0; i < choices.size(); ++i) {
    values.emplace_back(options_.parameters[i].name, options_.parameters[i].values[choices[i]]);
  }
  Instance instance{Parameters(std::move(values))};
  if (!options_.constraint || options_.constraint(instance.parameters)) {
    instance.work = workload_.make(instance.parameters);
  }
  return instances_.emplace(choices, std::move(instance)).first->second;
}

Candidate* CandidateSet::add_candidate(GridPoint const& point, Settings settings) {
  Instance& instance =
      instance_for({point.begin(), point.begin() + std::ssize(options_.parameters)});
  if (!instance.work) return nullptr;
  TunableWork const& work = *instance.work;
  LaunchPlan plan;
  int rank = work.box_rank;
  try {
    plan = work.plan(settings);
    // A tile would change the order in which a box's values are combined.
    if (rank > 0 && plan.request.deterministic) {
      rank = 0;
      plan = work.plan(settings.clear(Setting::tile_x));
    }
  } catch (Error const& error) {
    if (first_fault_.empty()) first_fault_ = error.what();
    return nullptr;
  }
  if (candidates_.empty()) {
    baseline_plan_ = plan;
    box_rank_ = rank;
  }

  Candidate*& candidate = instance.by_plan[signature_of(plan, settings, rank, work.settled)];
  if (candidate == nullptr) {
    candidate = &candidates_.emplace_back(Candidate{point, settings, instance.parameters});
    candidate->subject.run = [&work, settings] { work.run(settings); };
#if BERTH_HAS_OPENMP
    // The program's other launches use the default number of threads, so the cost of changing back
    // to it is timed too.
    if (int const usual = baseline_plan_.threads; plan.threads > 1 && plan.threads != usual) {
      candidate->subject.run = [&work, settings, usual] {
        work.run(settings);
        share_items(usual, usual, 0, [](std::int64_t, std::int64_t, int) {});
      };
    }
#endif
    if (work.select) candidate->subject.select = [&work, settings] { work.select(settings); };
    if (options_.reset && options_.reset_each_run)
      candidate->subject.reset = std::cref(options_.reset);
  }
  return candidate;
}

Candidate* CandidateSet::at(GridPoint const& point) {
  if (auto const known = by_point_.find(point); known != by_point_.end()) return known->second;
  Settings settings;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    settings = merged(settings, axes_[i].values[point[options_.parameters.size() + i]]);
  }
  return by_point_[point] = add_candidate(point, settings);
}

Candidate* CandidateSet::find(Settings const& settings,
                              std::map<std::string, std::int64_t> const& parameters) {
  GridPoint point;
  for (auto const& [name, values] : options_.parameters) {
    auto const stored = parameters.find(name);
    if (stored == parameters.end()) return nullptr;
    auto const found = std::ranges::find(values, stored->second);
    if (found == values.end()) return nullptr;
    point.push_back(static_cast<std::size_t>(found - values.begin()));
  }
  for (SettingAxis const& axis : axes_) point.push_back(axis.position(settings));
  return add_candidate(point, settings);
}

std::optional<std::vector<Candidate*>> CandidateSet::all(std::size_t most, std::size_t points) {
  std::vector<Candidate*> found{&baseline()};
  std::set<Candidate const*> seen{&baseline()};
  // The enumeration starts at the default, so that among points with the same plan, the one with
  // the fewest settings comes first.
  GridPoint steps(sizes_.size());
  GridPoint point = steps;
  std::size_t rejections_left = std::max<std::size_t>(points, 100'000);
  auto const settings_from = std::ssize(options_.parameters);
  do {
    for (std::size_t i = 0; i < steps.size(); ++i)
      point[i] = (baseline().point[i] + steps[i]) % sizes_[i];
    if (!instance_for({point.begin(), point.begin() + settings_from}).work) {
      // The constraint rules these parameters out whatever the settings, so skip to their next
      // choice.
      std::transform(sizes_.begin() + settings_from, sizes_.end(), steps.begin() + settings_from,
                     [](std::size_t size) { return size - 1; });
      if (rejections_left-- == 0) return std::nullopt;
      continue;
    }
    if (Candidate* const candidate = at(point);
        candidate != nullptr && seen.insert(candidate).second) {
      found.push_back(candidate);
    }
    if (found.size() > most || points-- == 0) return std::nullopt;
  } while (next_point(steps, sizes_));
  return found;
}

std::string CandidateSet::digest() const {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  auto const add = [&](std::string const& text) {
    for (char const each : text + ';')
      hash = (hash ^ static_cast<unsigned char>(each)) * 0x100000001B3;
  };
  for (auto const& [name, values] : options_.parameters) {
    add(name);
    for (std::int64_t const value : values) add(as_text(value));
  }
  for (SettingAxis const& axis : axes_) {
    add("axis");
    for (std::size_t i = 0; i < axis.values.size(); ++i) {
      if (i != axis.home) add(describe(axis.values[i]));
    }
  }
  return as_text(hash);
}

}  // namespace berth::detail
