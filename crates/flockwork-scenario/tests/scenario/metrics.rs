use crate::support::*;

fn measure(world: &str, rows: &str) -> Vec<Option<f64>> {
    let text = format!("world = {{ space = 'xy', {world} }}\nflocks.a.spawn.file = 'a.csv'");
    let sample =
        start_with(text, &[("a.csv", format!("x,y,vx,vy\n{rows}").as_bytes())]).unwrap().sample();
    Metric::STANDARD
        .iter()
        .map(|&metric| sample.measure(metric).map(|value| (value * 1e4).round() / 1e4))
        .collect()
}

#[test]
fn a_mill_matches_the_case_on_paper_also_across_a_seam() {
    // Count, mean speed, polarization, angular momentum, nearest distance (2√2), clusters.
    let expected = [4.0, 2.5, 0.0, 1.0, (8_f64.sqrt() * 1e4).round() / 1e4, 1.0].map(Some);
    assert_eq!(measure("", "2,0,0,1\n0,2,-2,0\n-2,0,0,-3\n0,-2,4,0"), expected);
    let wrapped = "bounds = { kind = 'wrap', min = [0, 0], max = [100, 100] }";
    assert_eq!(measure(wrapped, "2,1,0,1\n0,3,-2,0\n98,1,0,-3\n0,99,4,0"), expected);
}

#[test]
fn a_line_with_a_gap_matches_the_case_on_paper() {
    assert_eq!(
        measure("", "0,0,1,0\n5,0,1,0\n10,0,1,0\n16,0,-1,0"),
        [4.0, 1.0, 0.5, 0.0, 5.25, 2.0].map(Some)
    );
}

#[test]
fn too_few_boids_give_no_value_rather_than_nan() {
    assert_eq!(measure("", ""), [Some(0.0), None, None, None, None, Some(0.0)]);
    assert_eq!(
        measure("", "1,1,3,4"),
        [Some(1.0), Some(5.0), Some(1.0), Some(0.0), None, Some(1.0)]
    );
}

#[test]
fn clusters_agree_with_a_flood_fill() {
    for seed in 0..10 {
        let spawn =
            "{ count = 600, density = 0.004, clumps = { count = 9, share = 0.5, density = 3000 } }";
        let sample = start(&format!("world.seed = {seed}\nflocks.a.spawn = {spawn}")).sample();
        let mut unseen: Vec<Vec3> = sample.boids().iter().map(|boid| boid.position).collect();
        let mut count = 0.0;
        while let Some(first) = unseen.pop() {
            let mut open = vec![first];
            while let Some(at) = open.pop() {
                open.extend(unseen.extract_if(.., |other| other.distance(at) <= 5.0));
            }
            count += 1.0;
        }
        assert_eq!(sample.measure(Metric::Clusters), Some(count));
    }
}
