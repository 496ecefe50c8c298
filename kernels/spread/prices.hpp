// The constants of Auto's estimates. They were fitted together, by least squares on the logarithm
// of measured times, so none means much alone. docs/benchmarks.md gives the method.
#pragma once

namespace berth::detail::spread::prices {

// Of a GPU's arithmetic, in units of `instruction_ns`, for one warp.
inline constexpr double per_visit = 29.8;
inline constexpr double per_product = 2.02;
inline constexpr double per_record = 4.37;
inline constexpr double per_coefficient = 0.0871;
inline constexpr double per_record_byte = 0.00427;
inline constexpr double per_plane = 71;
inline constexpr double per_tile_entered = 5.33;
inline constexpr double per_team = 74.2;
inline constexpr double per_gathered_tile = 693;
inline constexpr double per_split_tile = 244;
inline constexpr double per_gathered_batch = 20.1;
inline constexpr double per_gathered_visit = 56.4;
inline constexpr double per_row = 36.9;
inline constexpr double per_sorted_row = 133;
inline constexpr double per_shared_atomic = 183;
inline constexpr double per_subproblem = 139;
inline constexpr double per_subproblem_cell = 7.45;

// Of one multiprocessor, when all are busy.
inline constexpr double instruction_ns = 0.101;
inline constexpr double sector_ns = 1.56;
inline constexpr double missed_sector_ns = 1.16;
inline constexpr double cleared_byte_ns = 0.0342;
inline constexpr double stored_byte_ns = 0.0598;
inline constexpr double reloaded_byte_ns = 0.0529;
inline constexpr double missed_strength_ns = 0.211;
inline constexpr double cache_bytes = 322000;

// Of a launch, and of a team that has the device to itself.
inline constexpr double launch_ns = 4110;
inline constexpr double clear_launch_ns = 6110;
inline constexpr double extras_launch_ns = 8500;
inline constexpr double lone_instruction_ns = 0.482;
inline constexpr double lone_batch_ns = 1380;
inline constexpr double lone_sector_ns = 0.842;
inline constexpr double lone_plane_ns = 103;
inline constexpr double lone_gather_ns = 0.377;
inline constexpr double lone_row_ns = 53.9;
inline constexpr double lone_extra_ns = 1.39;

// Of atomic additions that meet. A crowded spot is taken to be this share of its box's side.
inline constexpr double queued_sector_ns = 0.481;
inline constexpr double queue_exponent = 0.474;
inline constexpr double spot_share = 0.194;

// Of BlockGather in colours, on the whole device. These were fitted on their own.
inline constexpr double round_ns = 9000;
inline constexpr double carry_byte_ns = 0.000535;
inline constexpr double queued_carry_ns = 10.2;  ///< For each of the carries on one node.
inline constexpr double segment_point_ns = 9.5;
inline constexpr double segment_byte_ns = 0.15;  ///< Of a thread's cells, for each point.
inline constexpr double segment_plane_ns = 629;

// Of one host thread.
inline constexpr double host_point_ns = 19;
inline constexpr double host_vector_ns = 1.04;
inline constexpr double host_atomic_ns = 28.2;
inline constexpr double host_candidate_ns = 8.58;
inline constexpr double host_tile_ns = 801;
inline constexpr double host_tile_byte_ns = 0.0511;
inline constexpr double host_added_byte_ns = 0.298;
inline constexpr double host_cleared_byte_ns = 0.465;
inline constexpr double host_stored_byte_ns = 0.491;
inline constexpr double host_launch_ns = 7570;

// The rest were set from the steps of `berth-bench spread --filter pic` and `pme`, not fitted.

// Of one multiprocessor. A term is one node of one point's window.
inline constexpr double box_team_ns = 400;
inline constexpr double box_point_ns = 1.5;
inline constexpr double box_summed_term_ns = 0.07;
inline constexpr double box_added_term_ns = 0.08;
inline constexpr double box_read_term_ns = 0.03;
inline constexpr double box_node_ns = 0.3;
inline constexpr double row_read_term_ns = 0.2;
inline constexpr double jump_row_ns = 4;
inline constexpr double jump_number_ns = 2.5;
inline constexpr double stray_term_ns = 2;
inline constexpr double sorted_point_ns = 3;
inline constexpr double copied_axis_ns = 1.5;
inline constexpr double sort_launches_ns = 80'000;

// Of one host thread.
inline constexpr double host_row_ns = 0.7;
inline constexpr double host_grid_over_box = 1.8;  ///< For plain additions straight into the grid.
inline constexpr double host_jump_row_ns = 2;
inline constexpr double host_jump_number_ns = 5;
inline constexpr double host_stray_term_ns = 3;
inline constexpr double host_sorted_point_ns = 15;
inline constexpr double host_copied_axis_ns = 5;
inline constexpr double host_cache_bytes = 2e6;

/// The share of random accesses to so many bytes that miss a cache of that size.
inline double missed_share(double bytes, double cache) {
  double const fills = bytes / cache;
  return fills * fills / (1 + fills * fills);
}

}  // namespace berth::detail::spread::prices
