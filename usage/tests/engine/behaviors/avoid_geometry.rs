use crate::scene::*;

#[test]
fn the_turn_matches_the_case_on_paper() {
    let wish = |layers: Layers| {
        let mut scene = Scene::new();
        let slope = Shape::plane(Vec3::X * 8.25, Vec3::new(-0.6, 0.8, 0.0)).unwrap();
        scene.spawn(Obstacle::new(slope).with_layers(Layers::only([3])));
        scene.wish(Rule::new(AvoidGeometry::default().with_length(10.25).with_layers(layers)))
    };
    // The normal, plus the way along the slope, (0.8, 0.6). The urgency is 0.2.
    assert_wish(wish(Layers::ALL), Vec3::new(0.2, 1.4, 0.0), 0.4);
    assert_eq!(wish(Layers::only([0, 2])).direction_desire(), 0.0);
}
