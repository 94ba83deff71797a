//! Every tolerance and budget of the physics, each with its unit, its reason and a test that needs it.
//!
//! Lengths are in *sizes*, so that a scene behaves alike at any scale. A ball's size is its radius, and a polygon's is
//! twice its area over its perimeter: half the side of a square, or the thickness of a plank. A pair has the smaller
//! size of its two bodies. Only land has a length of its own, the pixel.
//!
//! The cap on the rounds of one loop, and the size of one buffer, stand beside that loop or buffer.

// Limits

/// Pixels a tick. No body goes faster, so that a run of bumpers can't reach infinity.
/// Test: `everything_stays_finite_under_abuse`.
pub const TOP_SPEED: f64 = 1e6;
/// Radians a tick. No body spins faster, for the same reason.
/// Test: `everything_stays_finite_under_abuse`.
pub const TOP_SPIN: f64 = 1e3;
/// Radians a tick. A slower spin is 0. Each solve shrinks the spin of a locked body by a constant factor, so it would end
/// among the subnormal numbers, which round differently at each scale.
/// Test: `a_locked_body_moves_alike_at_another_size`.
pub const LEAST_SPIN: f64 = 1e-30;

// Geometry

/// Sizes. The linear slop: a gap or an overlap this small counts as touching exactly.
/// Test: `a_stack_of_boxes_stands_and_sleeps`.
pub const SLOP: f64 = 1.0 / 400.0;
/// Sizes. The speculative distance: things this near get a contact ahead of time, and a touch lasts until they are
/// further apart. A linkage that a projection moves further than this is at the end of its reach.
/// Test: `what_lands_and_then_lies_or_slides_is_reported_once`.
pub const MARGIN: f64 = 1.0 / 20.0;
/// Sizes. A body's box in the broad phase has this much room to spare, so that it can be kept from tick to tick.
/// Test: `a_heap_that_keeps_its_contacts_goes_on_as_one_that_finds_them_afresh`.
pub const BOX_ROOM: f32 = 1.0 / 50.0;
/// Sizes. The same for a polygon that creeps in a heap, by less than `MARGIN` a tick. A tall stack sways for seconds, and flat
/// faces leave few neighbours near that don't touch.
/// Test: `a_huge_pyramid_stands_and_sleeps`.
pub const CREEPING_BOX_ROOM: f32 = 1.0 / 5.0;
/// Sizes. A pair in a heap keeps its contact points until its bodies have moved this far against each other.
/// Test: `a_heap_that_keeps_its_contacts_goes_on_as_one_that_finds_them_afresh`.
pub const LEEWAY: f32 = 1.0 / 200.0;
/// Sizes. How near a search comes to the moment of impact, and how far an edge overhangs its ends to close a seam.
/// Test: `two_bodies_keep_momentum_and_energy`.
pub const PRECISION: f64 = 1.0 / 2000.0;
/// Sizes. Corners that overlap sideways by less than this slide past each other, and a face with another fixed solid
/// this near in front of it is hidden.
/// Test: `nothing_snags_where_walls_tiles_or_boxes_join`.
pub const FLUSH: f64 = 1.0 / 40.0;
/// Sizes. The furthest that a shape moves between two looks of a search, so that it can't pass through anything unseen.
/// Test: `nothing_leaves_a_ring_one_pixel_thick_at_300_pixels_a_tick`.
pub const STRIDE: f64 = 1.0 / 4.0;
/// Sizes. A corner that is further than this behind an edge of an outline did not come in through that edge.
/// Test: `a_heavy_body_cannot_force_a_light_one_through_a_thin_floor`.
pub const CORNER_DEPTH: f64 = 0.6;
/// The sine of an angle. A corner meets an edge of an outline even if it faces away by this much, so that a rocking
/// body gets its second contact early.
/// Test: `a_dropped_body_of_any_shape_comes_to_rest`.
pub const CORNER_TILT: f64 = 0.3;
/// Radians. To a body that slides along a wall or land, a bend of less than this is part of a smooth curve.
/// Test: `a_ball_in_a_smooth_bowl_climbs_nearly_as_high_as_it_started`.
pub const SMOOTH_BEND: f64 = 0.25;
/// The cosine of 78°. A one-way surface is solid where its normal is within this of its solid side.
/// Test: `a_one_way_ledge_holds_only_what_comes_from_its_solid_side`.
pub const ONE_WAY_FACING: f64 = 0.2;
/// Sizes. A body that is deeper than this in a one-way surface is on its way through. It is more than `GUARD_DEPTH`.
/// Test: `a_one_way_ledge_holds_only_what_comes_from_its_solid_side`.
pub const ONE_WAY_DEPTH: f64 = 1.0 / 6.0;
/// The cosine of 60°. A steeper surface is no ground.
/// Test: `ground_is_what_a_body_stands_on`.
pub const GROUND_FACING: f64 = 0.5;
/// Sizes. An outline that is deeper than this in another is buried: its corners can't agree on a way out.
/// Test: `what_is_painted_over_rises_without_a_launch`.
pub const BURIED_DEPTH: f64 = 1.0 / 8.0;
/// Pixels. How far a land's mask and its smoothed edge can disagree.
/// Test: `a_pixel_staircase_is_a_smooth_slope`.
pub const LAND_ERROR: f64 = 0.6;
/// Pixels. Smoothing moves a land's edge a little for this far round a change, so what lies there is woken.
/// Test: `sleepers_fall_when_what_they_lie_on_goes`.
pub const SMOOTHING_REACH: f64 = 4.0;
/// Bounding radii. A hairline has at least this as its size, so that searches along it end.
/// Test: `everything_stays_finite_under_abuse`.
pub const THINNEST: f64 = 1.0 / 200.0;
/// Pixels. The widest seam between the edges of two tiles of a land.
/// Test: `nothing_leaves_a_ring_one_pixel_thick_at_300_pixels_a_tick`.
pub const LAND_SEAM: f64 = 0.01;
/// Pixels. `:touching()` counts what is this near. For a body under 2 px in size it is `STRIDE` sizes instead.
/// Test: `touching_goes_by_the_size_of_a_tiny_body`.
pub const TOUCHING_DISTANCE: f64 = 0.5;

// Contacts

/// Ticks. The restitution threshold: a pair doesn't bounce if what presses it together would give it that speed of
/// approach in this time. It ends an endless series of ever smaller bounces.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const BOUNCE_TICKS: f32 = 2.5;
/// `BOUNCE_TICKS` and `STILL_SPEED` for an exact world. A slower hop would be over within the two ticks that show it.
/// Test: `an_exact_ball_keeps_the_smallest_bounces`.
pub const EXACT_BOUNCE: [f32; 2] = [1.0, 1.0 / 256_000.0];
/// The sine of an angle. Gravity presses on a contact in full unless its normal is this near to level, and not at all if it
/// is level. A body that grazes a slope is pressed on it again soon after, however little of gravity is along the normal.
/// Test: `newtons_cradle_passes_the_swing_to_and_fro`.
pub const LEVEL_NORMAL: f32 = 0.25;
/// Sizes a tick. A slower approach is rounding, and a body with no weight that is slower may sleep.
/// Test: `newtons_cradle_passes_the_swing_to_and_fro`.
pub const STILL_SPEED: f64 = 1.0 / 4000.0;
/// The cosine of 37°. A point whose normal has turned further since the last tick starts without its old forces.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const ALIKE: f32 = 0.8;
/// Weights of the lighter body. A contact that bears less is unloaded, so a blow crosses it as a second impact.
/// Test: `newtons_cradle_passes_the_swing_to_and_fro`.
pub const LOADED: f64 = 0.02;
/// Sizes a tick. How fast bodies that were placed or painted into each other are moved apart.
/// Test: `bodies_on_one_spot_part_without_gaining_speed`.
pub const PARTING_SPEED: f64 = 0.15;
/// Share a tick. A deep overlap, or a joint that was put far out of place, closes at least this fast.
/// Test: `a_buried_ball_does_not_stay_in_a_crack`.
pub const PARTING_SHARE: f64 = 0.1;
/// Sizes a tick. Slack turns into force this fast, so that what can't be parted comes to rest.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const SLACK_LOSS: f32 = 1.0 / 3000.0;
/// Sizes. A body that is moved into a neighbour by less than this simply presses on it. Slack that was handed on
/// without end would keep lifting parts of a heap.
/// Test: `a_heap_of_stars_does_not_simmer`.
pub const SLACK_HAND_ON: f32 = 1.0 / 80.0;
/// Contacts. In a heap on one spot each ball is deep in every other, and this many for each are enough to spread it.
/// Test: `bodies_on_one_spot_part_without_gaining_speed`.
pub const MOST_DEEP_CONTACTS: usize = 8;
/// Manifolds. Two outlines that rub on each other are checked for burial once in this many.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const BURIAL_CHECK_PERIOD: u8 = 32;

// The damping that a scene can set

/// The default of `world.heap_grip`. Without friction a heap would slosh and shiver for ever.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const HEAP_GRIP: f64 = 0.05;
/// Share a tick. The default of `world.heap_damping`. In a large heap some polygon is always hung so that it rocks.
/// Test: `a_heap_of_stars_does_not_simmer`.
pub const HEAP_DAMPING: f64 = 0.1;
/// Sizes a tick. A polygon whose rim is faster than this is tumbling, and `heap_damping` leaves it alone.
/// Test: `heap_damping_acts_only_on_a_slow_polygon_in_a_heap`.
pub const ROCKING_SPEED: f64 = 1.0 / 20.0;

// The choice of solver

/// Bodies. An island is always solved directly up to this size.
/// Test: `a_heap_elsewhere_does_not_brake_a_plank_on_rollers`.
pub const FEW_BODIES: u32 = 3;
/// Restitution. From this on, a blow must travel through a small island one impact at a time.
/// Test: `a_blow_passes_down_a_row_of_balls`.
pub const LIVELY_BOUNCE: f32 = 0.5;
/// Bodies. A jointless island is solved directly up to this size, if it is a stack or a row or its masses are unlike.
/// Test: `a_stack_of_boxes_stands_and_sleeps`.
pub const SMALL_ISLAND: u32 = 24;
/// Bodies. An island with joints is solved directly up to this size however it is tangled, and so is a row of unlike masses.
/// Test: `a_heavy_box_rests_on_a_light_one`.
pub const MEDIUM_ISLAND: u32 = 64;
/// Polygons. An island with this many, and with fewer balls and no joints, is huge, and trades stiffness for speed.
/// Test: `a_huge_pyramid_stands_and_sleeps`.
pub const HUGE_ISLAND: u32 = 1000;
/// Joints. A mesh with this many is huge too.
/// Test: `a_huge_net_of_every_kind_of_joint_holds`.
pub const HUGE_MESH: u32 = 10_000;
/// Bodies times their gravity in sizes a tick². A braced stack at rest sinks in step with this. Up to here it sinks by less
/// than 1/70 of a size with the substeps of a huge island, so it gets no more.
/// Test: `a_light_pyramid_stands_and_sleeps`.
pub const LIGHT_LOAD: f32 = 0.5;
/// Heaviest over lightest. Past this, masses are unlike, and iteration converges slowly.
/// Test: `a_heavy_box_rests_on_a_light_one`.
pub const UNLIKE_MASSES: f32 = 8.0;
/// Contacts. An island that is not at rest gets as many passes as keep a substep within this.
/// Test: `a_boulder_does_not_crush_sand`.
pub const PASS_BUDGET: u32 = 2560;

// The direct solver

/// Masses of the island. The stiffness of a rigid row. It is finite, so that redundant rows have one solution.
/// Test: `energy_never_rises_and_nothing_leaves_the_room`.
pub const RIGID_GAIN: f64 = 1e6;
/// A row's gain times its response. With more, rounding would swamp the identity in the solver's matrix.
/// Test: `everything_stays_finite_under_abuse`.
pub const STIFFEST: f64 = 1e12;
/// Shares of the largest change that any row asks for. A row that is wrong by less than the first keeps its status, and a
/// bound of friction that changes a speed by less than the second has converged.
/// Test: `a_box_holds_on_a_slope_only_if_its_grip_is_enough`.
pub const ROW_TOLERANCES: [f64; 2] = [1e-8, 2e-5];
/// Squares of that change. The barrier of the interior-point method, at its start and at its end.
/// Test: `nothing_leaves_a_closed_room_and_no_energy_appears`.
pub const BARRIERS: [f64; 2] = [100.0, 1e-15];
/// Masses of the island a tick. The stiffness of a pin, rod or rope. A line that is pulled straight must sag a little,
/// or its tension would be infinite.
/// Test: `a_bridge_of_hinged_planks_holds_a_load`.
pub const JOINT_GAIN: f64 = 1e4;
/// Share a tick. How fast a joint takes back that stretch. It is slow, so that the stretch stores next to no energy.
/// Test: `a_rope_is_slack_until_it_is_taut`.
pub const JOINT_RECOVERY: f64 = 0.05;
/// Slops. Joints that contradict each other stretch no further than this.
/// Test: `joints_that_are_stretched_to_the_end_add_no_energy`.
pub const MOST_STRETCH: f64 = 4.0;
/// Lengths of the joint a tick. How fast a joint that the script has put out of place pulls itself together.
/// Test: `a_joint_that_is_put_out_of_place_pulls_its_body_along`.
pub const JOINT_PULL_SPEED: f64 = 1.0 / 16.0;
/// Radians. No lever turns further in a substep, and no spring advances further in its swing.
/// Test: `a_double_pendulum_keeps_its_energy`.
pub const SUBSTEP_ANGLE: f64 = 0.1;
/// Radians a substep. A taut link vibrates sideways. Substeps are chosen to keep that within the first, and where they
/// can't keep it within the second, the excess is damped. The integrator is stable up to 2.
/// Test: `a_light_chain_carries_a_heavy_load`.
pub const TENSION_ANGLES: [f64; 2] = [0.15, 0.5];
/// Substeps. An island that has been stopped at this many impacts in a tick waits for the next.
/// Test: `nothing_leaves_a_spinning_drum`.
pub const SUBSTEP_BUDGET: usize = 128;
/// Substeps. The least and the most into which a tick of a jointed island is divided. A swing that is too fast for the
/// most is integrated implicitly, which damps it.
/// Test: `a_light_chain_carries_a_heavy_load`.
pub const DIRECT_SUBSTEPS: [f64; 2] = [4.0, 32.0];
/// A hand or a moving surface gives at most this many times the impulse that would bring its whole island to its speed.
/// If that is not enough, it has a body caught against something, and goes on through it.
/// Test: `a_wild_hand_gets_nothing_out_of_a_closed_room`.
pub const CRUSHING: f64 = 3.0;
/// Impacts times bodies. Past this in one tick, an island's remaining impacts don't bounce.
/// Test: `a_blow_passes_down_a_row_of_balls`.
pub const ISLAND_IMPACT_BUDGET: usize = 1024;
/// Neighbours. A matrix is not factored if eliminating some body would couple more than this many.
/// Test: `a_net_hangs_still_without_stretching`.
pub const WIDEST_FRONT: usize = 12;
/// Loops. Nor is it factored if the island's joints make more than this many, since merely planning it would take longer
/// than sweeping them.
/// Test: `a_huge_net_of_every_kind_of_joint_holds`.
pub const MOST_LOOPS: u32 = 1000;

// The iterative solver

/// Substeps a tick, for most islands and for a huge one. With half as many, contacts give way four times as far.
/// Test: `a_pyramid_of_thirty_rows_stands_and_sleeps`.
pub const SUBSTEPS: [u8; 2] = [8, 4];
/// Cycles a substep. The natural frequency of a contact between free bodies. Against a fixed thing it is twice as high.
/// Test: `a_heap_comes_to_rest_at_the_usual_bounce`.
pub const CONTACT_FREQUENCY: f32 = 0.25;
/// Share of critical damping. A contact is overdamped, so that it stores no bounce.
/// Test: `a_pyramid_of_thirty_rows_stands_and_sleeps`.
pub const CONTACT_DAMPING: f32 = 10.0;
/// How many times as much of its impulse a polygon's contact forgets in a substep as a ball's. A tall stack's slowest
/// sway dies down only if its contacts forget a larger share of their impulse than they correct of their overlap.
/// Test: `a_pyramid_of_thirty_rows_stands_and_sleeps`.
pub const LEVER_LEAK: f32 = 2.0;
/// Radians. A contact's levers follow a body's turn to second order, which holds up to about this angle.
/// Test: `a_heap_of_stars_does_not_simmer`.
pub const MOST_TILT: f32 = 0.3;
/// Sizes a tick. The fastest that a forced overlap pushes bodies apart.
/// Test: `a_boulder_does_not_crush_sand`.
pub const PUSH_OUT_SPEED: f32 = 0.4;
/// The factor ω of successive over-relaxation on a loaded contact. Corrections that add up from pass to pass act on a
/// whole stack like an undamped spring, and ω stiffens that by ω / (2 - ω) so that the stack doesn't sway.
/// Test: `a_pyramid_of_thirty_rows_stands_and_sleeps`.
pub const OVER_RELAXATION: f32 = 1.4;
/// Shares a substep. A joint of a mesh too wide to factor corrects the first of its error, and forgets the second of its
/// impulse. If it forgot less than it corrects, a net would swing more and more.
/// Test: `a_net_hangs_still_without_stretching`.
pub const MESH_SOFTNESS: [f32; 2] = [0.2, 0.25];

// Continuous collision

/// Impacts. A body in flight that has had this many in a tick waits for the next. It ends inelastic collapse.
/// Test: `a_heavy_body_cannot_force_a_light_one_through_a_thin_floor`.
pub const IMPACT_BUDGET: u16 = 64;
/// Impacts. The same for an exact world.
/// Test: `galperins_blocks_count_out_pi`.
pub const EXACT_IMPACT_BUDGET: u16 = 4096;
/// Stops. A body that the guard has stopped this often in a tick gives way only to surfaces, and after four times as
/// many only to still ones.
/// Test: `a_fast_wall_sweeps_up_everything_in_its_way`.
pub const GUARD_BUDGET: u8 = 4;
/// Sizes. How deep the solver may let a body sink before the guard stops it.
/// Test: `nothing_leaves_a_spinning_drum`.
pub const GUARD_DEPTH: f64 = 1.0 / 8.0;

// Fields

/// Radians. No path turns further about a field's centre in a substep.
/// Test: `a_narrow_orbit_keeps_its_energy`.
pub const FIELD_ANGLE: f64 = 0.08;
/// Substeps. The most into which a field divides a tick.
/// Test: `nothing_is_lost_at_the_centre_of_a_field`.
pub const FIELD_SUBSTEPS: f64 = 1024.0;

// Threads. No result depends on these.

/// Awake bodies. A world with fewer is stepped by one thread, since waking another would take longer than it saves.
/// Test: `a_run_is_the_same_on_any_number_of_threads`.
pub const THREADED_WORLD: usize = 400;
/// Bodies. The fewest for which a task is made.
/// Test: `a_run_is_the_same_on_any_number_of_threads`.
pub const BODIES_A_TASK: usize = 96;
/// Contacts or joints. The fewest in an island that threads solve together, in a task of it, and in a colour that is
/// worth sharing out.
/// Test: `a_run_is_the_same_on_any_number_of_threads`.
pub const THREADED_ISLAND: usize = 2000;
/// Test: `a_run_is_the_same_on_any_number_of_threads`.
pub const CONTACTS_A_TASK: usize = 1500;
/// Test: `a_run_is_the_same_on_any_number_of_threads`.
pub const THREADED_COLOUR: u32 = 400;

// Sleep

/// Ticks. A body may sleep if it is slower than its gravity makes it in this time.
/// Test: `a_heap_of_stars_does_not_simmer`.
pub const SLEEP_FALL_TICKS: f64 = 1.0 / 80.0;
/// Pixels a tick. A body with no weight never sleeps while it is faster, however large it is.
/// Test: `a_large_weightless_body_drifts_on`.
pub const SLEEP_SPEED: f64 = 0.005;
/// Ticks. For how long it must have been that slow.
/// Test: `sleepers_fall_when_what_they_lie_on_goes`.
pub const SLEEP_TICKS: u8 = 30;

// The hand

/// Bounding radii. The hand pulls a jointed body no harder than it would from this far away.
/// Test: `a_dragged_chain_does_not_come_apart`.
pub const TOW_REACH: f64 = 4.0;

// Water. Its lengths are in spacings.

/// The mean share by which drops are pressed together. The speed of sound is raised until it is no more.
/// Test: `deep_water_keeps_its_volume_and_comes_to_rest`.
pub const WATER_STRAIN: f32 = 0.008;
/// Spacings a tick. The least and the greatest speed of sound, which bound the substeps of a tick.
/// Test: `deep_water_keeps_its_volume_and_comes_to_rest`.
pub const WATER_SOUND: [f32; 2] = [10.0, 28.0];
/// Spacings. How far sound goes in a substep.
/// Test: `a_breaking_dam_gains_no_energy_and_leaks_nothing`.
pub const WATER_COURANT: f32 = 1.4;
/// The share of a substep's change of strain that counts as pressure again. It damps the shortest sound waves.
/// Test: `deep_water_keeps_its_volume_and_comes_to_rest`.
pub const WATER_DAMPING: f32 = 0.15;
/// The share of a steady strain's pressure that fades, and the ticks that this takes. It damps the long sound waves, which real
/// water is too stiff to show, and leaves its flow alone.
/// Test: `deep_water_keeps_its_volume_and_comes_to_rest`.
pub const WATER_RELAXATION: [f32; 2] = [0.15, 2.0];
/// The most strain that can come at a stroke, beyond twice the usual, before the rest becomes slack; and the share and the amount
/// of that slack that are handed back in a tick.
/// Test: `drops_that_are_poured_on_one_spot_spread_gently`.
pub const WATER_YIELD: [f32; 3] = [0.03, 0.05, 0.002];
/// Square spacings a tick. The least viscosity, which stills the motion that is too fine for the drops to show.
/// Test: `deep_water_keeps_its_volume_and_comes_to_rest`.
pub const THINNEST_WATER: f32 = 0.03;
/// Spacings a tick. No drop goes faster.
/// Test: `a_breaking_dam_gains_no_energy_and_leaks_nothing`.
pub const FASTEST_DROP: f32 = 12.0;
/// The most times in a tick that neighbours are found.
/// Test: `a_breaking_dam_gains_no_energy_and_leaks_nothing`.
pub const WATER_INTERVALS: u32 = 6;
/// The share of the way to its body that a proxy makes up in a tick. At 1 a light body would ring from tick to tick.
/// Test: `a_body_floats_by_its_density`.
pub const PROXY_CATCH_UP: f64 = 0.5;
/// Drops. Fewer are not worth handing to another thread.
/// Test: `water_has_the_same_bits_on_any_threads`.
pub const DROPS_A_TASK: usize = 512;
