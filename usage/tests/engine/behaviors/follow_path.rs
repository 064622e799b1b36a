use crate::scene::*;

fn following(path: Path, adjust: fn(FollowPath) -> FollowPath) -> (Scene, Rule<FollowPath>) {
    let mut scene = Scene::new();
    let rule = Rule::new(adjust(FollowPath::new(scene.spawn(path))));
    (scene.with(rule.clone()), rule)
}

#[test]
fn it_aims_past_the_nearest_point_and_tolerates_its_radius() {
    let line = || Path::open([Vec3::new(-50.0, 3.0, 0.0), Vec3::new(50.0, 3.0, 0.0)]).unwrap();
    let (mut scene, rule) = following(line(), |follow| follow.with_look_ahead(4.0));
    assert_wish(scene.wish(rule), Vec3::new(4.0, 3.0, 0.0), 1.0);
    let (mut scene, rule) =
        following(line(), |follow| follow.with_look_ahead(4.0).with_radius(2.0));
    assert_wish(scene.wish(rule), Vec3::new(4.0, 1.0, 0.0), 1.0);
}

#[test]
fn it_goes_to_an_open_path_and_along_it_and_stops_at_the_end() {
    let corners =
        [Vec3::new(0.0, 30.0, 0.0), Vec3::new(20.0, 30.0, 0.0), Vec3::new(20.0, 30.0, 20.0)];
    let (mut scene, _) = following(Path::open(corners).unwrap(), |follow| follow);
    let path = scene.run(1200);
    assert!(path.iter().any(|point| point.distance(corners[1]) < 1.5));
    assert!(
        scene.position().distance(corners[2]) < 0.1 && scene.velocity() == Vec3::ZERO,
        "{}",
        scene.position()
    );
}

#[test]
fn a_figure_eight_is_flown_whole_and_in_order() {
    let corners = [(20.0, 20.0), (20.0, -20.0), (-20.0, 20.0), (-20.0, -20.0)]
        .map(|(x, y)| Vec3::new(x, y, 0.0));
    let (mut scene, _) = following(Path::closed(corners).unwrap(), |follow| follow);
    let mut visits: Vec<usize> = scene
        .run(6000)
        .iter()
        .filter_map(|point| corners.iter().position(|corner| corner.distance(*point) < 4.0))
        .collect();
    visits.dedup();
    assert!(
        visits.len() > 10 && visits.windows(2).all(|pair| pair[1] == (pair[0] + 1) % 4),
        "{visits:?}"
    );
}
