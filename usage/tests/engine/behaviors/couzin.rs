use crate::scene::*;

#[test]
fn the_zones_match_the_case_on_paper() {
    let wish = |behavior| triangle().other(Vec3::Y * 9.0, Vec3::Z).wish(Rule::new(behavior));
    assert_wish(wish(Couzin::zones(3.5, 5.0, 14.0)), Vec3::NEG_X, 1.0);
    // Headings +Y and -X, and an offset along +Y.
    assert_wish(
        wish(Couzin::zones(1.0, 5.0, 14.0).with_normalize(false)),
        Vec3::new(-1.0, 2.0, 0.0),
        1.0,
    );
    assert_wish(wish(Couzin::zones(1.0, 5.0, 14.0)), Vec3::new(-1.0, 1.0 + 2_f32.sqrt(), 0.0), 1.0);
    assert_wish(wish(Couzin::zones(1.0, 1.0, 2.0)), Vec3::X, 1.0);
}

#[test]
fn the_blind_angle_hides_a_neighbor_from_all_but_repulsion() {
    let wish = |offset: Vec3| {
        let model = Couzin::zones(1.0, 4.0, 14.0).with_blind_angle(90_f32.to_radians());
        Scene::new().other(offset, Vec3::Z).wish(Rule::new(model))
    };
    // The first is 37 degrees from straight behind, and the second 53.
    let (hidden, seen) = (Vec3::new(-0.8, 0.6, 0.0), Vec3::new(-0.6, 0.8, 0.0));
    assert_wish(wish(hidden * 0.5), -hidden, 1.0);
    assert_wish(wish(hidden * 2.0), Vec3::X, 1.0);
    assert_wish(wish(hidden * 9.0), Vec3::X, 1.0);
    assert_wish(wish(seen * 2.0), Vec3::Z, 1.0);
    assert_wish(wish(seen * 9.0), seen, 1.0);
}

/// The medians, over five seeds, of the mean polarization and angular momentum.
fn phase(orientation: f32) -> [f32; 2] {
    let runs = [1, 2, 3, 4, 5].map(|seed| {
        let mut scene = Scene::new();
        scene.app.world_mut().resource_mut::<WorldSettings>().seed = seed;
        let rule = Rule::new(
            Couzin::zones(1.0, orientation, 14.0)
                .with_noise(0.05)
                .with_blind_angle(90_f32.to_radians()),
        );
        let motion =
            Motion::default().with_cruise_speed(3.0).with_max_turn_rate(40_f32.to_radians());
        scene.crowd((rule, motion), 100, |random| random.in_ball(Space::Xyz) * 5.0);
        let orders: Vec<_> = (0..1500).map(|_| order(&scene.advance(0.1))).collect();
        orders[1000..]
            .iter()
            .fold([0.0; 2], |sum, order| [sum[0] + order.0 / 500.0, sum[1] + order.1 / 500.0])
    });
    let medians =
        [0, 1].map(|which| *runs.map(|run| run[which]).select_nth_unstable_by(2, f32::total_cmp).1);
    println!("orientation {orientation}: polarization and angular momentum {medians:.3?}");
    medians
}

#[test]
fn a_wider_zone_of_orientation_gives_a_swarm_then_a_torus_then_a_parallel_group() {
    assert!(phase(1.0).iter().all(|&order| order < 0.3));
    assert!(phase(2.5)[1] > 0.8);
    assert!(phase(4.0)[0] > 0.85);
}
