use crate::scene::*;

#[test]
fn each_repeller_pushes_inside_its_own_radius() {
    // 1 - 3.5/5, and 2 (1 - 8/10). The third is out of reach.
    let repellers = [
        Target::new(Vec3::X * 3.5),
        Target::new(Vec3::Y * 8.0).with_radius(10.0).with_strength(2.0),
        Target::new(Vec3::Z * 5.1),
    ];
    assert_wish(
        Scene::new().wish(Rule::new(Repel::from(repellers))),
        Vec3::new(-0.6, -0.8, 0.0),
        0.5,
    );
}

#[test]
fn a_boid_flying_straight_at_a_repeller_stays_out_of_its_core() {
    let center = Vec3::X * 20.0;
    let path = Scene::new().with(Rule::new(Repel::from(center).with_radius(10.0))).run(500);
    assert!(path.iter().all(|point| point.distance(center) > 5.0));
    assert!(path.iter().any(|point| point.distance(center) < 10.0));
}
