//! One boid gets to where it is sent.

use crate::posed::*;

#[track_caller]
fn assert_ends_at(track: &[Seen], x: f32, y: f32) {
    let last = &track[track.len() - 1..];
    assert!(nearest(last, x, y) < 0.11 && last[0].velocity.length() == 0.0, "{last:?}");
}

#[test]
fn a_turn_limit_does_not_make_a_boid_orbit_its_goal() {
    for pose in poses() {
        for (rate, x, y) in [(50, 0.5, 2.0), (20, -1.0, -3.0), (120, 0.0, 0.6)] {
            let tank = one_boid("<0, 0>", "<5, 0>") + &format!("motion.max_turn_rate = {rate}\n");
            assert_ends_at(&pose.track(&format!("{tank}arrive.target = <{x}, {y}>"), 2500), x, y);
            let path =
                format!("follow_path.path = 'p'\n[paths.p]\npoints = [<{x}, 0>, <{x}, {y}>]");
            assert_ends_at(&pose.track(&(tank + &path), 2500), x, y);
        }
    }
}

#[test]
fn a_boid_that_avoids_geometry_gets_out_of_a_sharp_corner() {
    for pose in poses() {
        for (pattern, half) in
            [("fan", 5.0), ("forward", 5.0), ("whiskers", 3.0), ("cone", 9.0), ("fan", 2.0)]
        {
            let text = one_boid("<1, 0.4>", "<5, 0>")
                + &format!(
                    "avoid_geometry.pattern = '{pattern}'
                     [obstacles.corner]\nshape = 'polyline'\npoints = [<0, {half}>, <20, 0>, <0, -{half}>]"
                );
            let last = *pose.track(&text, 1500).last().unwrap();
            assert!(
                last.position.x < 0.0 && last.velocity.length() > 4.0,
                "{pose:?} {pattern}: {last:?}"
            );
        }
    }
}

#[test]
fn a_boid_gets_around_a_box_that_hides_its_target() {
    for pose in poses() {
        for (behavior, half) in
            [("avoid_geometry", 3), ("avoid_geometry", 9), ("avoid_walls", 3), ("avoid_walls", 9)]
        {
            let text = one_boid("<-12, 0.3>", "<5, 0>")
                + &format!(
                    "seek.target = <10, 0>\n{behavior} = {{}}\n[obstacles.box]\nshape = 'box'
                     min = [<-1>, <-{half}>]\nmax = [<1>, <{half}>]\nrotation = <turn>"
                );
            let distance = nearest(&pose.track(&text, 2000), 10.0, 0.0);
            assert!(distance < 0.5, "{pose:?} {behavior} {half}: {distance}");
        }
    }
}

#[test]
fn a_boid_that_avoids_walls_takes_the_gate_of_a_funnel_in_a_closed_pen() {
    for pose in poses() {
        for (rise, start) in [(6, "<13, 5.3>"), (12, "<-10, 8>"), (3, "<-15, 4>")] {
            let text = one_boid(start, "<0, -1>")
                + &format!(
                    "radius = <0.4>\narrive.target = <0, -7>\navoid_walls = {{}}\n[obstacles.pen]\nshape = 'polyline'
                     points = [<-0.6, -1>, <-0.6, 0>, <-20, {rise}>, <-20, 20>, <20, 20>, <20, {rise}>, <0.6, 0>, <0.6, -1>]"
                );
            assert_ends_at(&pose.track(&text, 2500), 0.0, -7.0);
        }
    }
}

#[test]
fn a_boid_that_paces_before_a_wall_that_is_not_solid_never_tries_it() {
    for pose in poses() {
        let text = one_boid("<0, 8>", "<3, 0>")
            + "seek = { target = <0, -7>, weight = 0.3 }\navoid_walls = {}
               [obstacles.line]\nshape = 'polyline'\nsolid = false\npoints = [<-90, 30>, <0, 0>, <90, 30>]";
        let track = pose.track(&text, 2500);
        assert!(track.iter().all(|seen| seen.position.y > seen.position.x.abs() / 3.0), "{pose:?}");
    }
}

#[test]
fn a_path_that_doubles_back_is_travelled_out_and_home() {
    for pose in poses() {
        for start in ["<2, 2>", "<6, 1>", "<0.3, -0.2>"] {
            let path = "follow_path.path = 'p'\n[paths.p]\npoints = [<0, 0>, <19, 11>, <0, 0>]";
            let track = pose.track(&(one_boid(start, "<5, 0>") + path), 1000);
            assert!(nearest(&track, 19.0, 11.0) < 1.5, "{pose:?} {start}");
            assert_ends_at(&track, 0.0, 0.0);
        }
    }
}

#[test]
fn a_boid_can_join_a_round_trip_at_its_start_from_anywhere() {
    for pose in poses() {
        for start in ["<-0.2, 0.4>", "<19, 13>", "<9, -1>"] {
            let path = "follow_path = { path = 'p', join = 'start' }
                        [paths.p]\npoints = [<0, 0>, <20, 0>, <20, 12>, <0, 12>, <0, 0>]";
            let track = pose.track(&(one_boid(start, "<5, 0>") + path), 1500);
            let mut rest = &track[..];
            for (x, y) in [(0.0, 0.0), (20.0, 0.0), (20.0, 12.0), (0.0, 12.0)] {
                let reached = rest.iter().position(|&seen| nearest(&[seen], x, y) < 2.5);
                rest =
                    &rest[reached.unwrap_or_else(|| panic!("{pose:?} {start}: not at {x}, {y}"))..];
            }
            assert_ends_at(&track, 0.0, 0.0);
        }
    }
}

#[test]
fn a_path_is_joined_across_the_seam() {
    for pose in poses() {
        let pose = Pose { degrees: 90.0 * pose.seed as f32, ..pose };
        let text = "world.bounds = { kind = 'wrap', min = [<-30>, <-30>], max = [<30>, <30>] }\n"
            .to_owned()
            + &one_boid("<29, 4>", "<5, 0>")
            + "follow_path.path = 'p'\n[paths.p]\npoints = [<-29, 4>, <-14, 4>, <-14, 20>, <12, 20>]";
        let track = pose.track(&text, 1000);
        assert!(nearest(&track, -14.0, 4.0) < 1.5, "{pose:?}");
        assert_ends_at(&track, 12.0, 20.0);
    }
}

#[test]
fn a_boid_that_cannot_stop_flies_on_past_the_end_of_a_path() {
    for pose in poses() {
        let text = one_boid("<0, 2>", "<5, 0>")
            + "motion.min_speed = <3>\nfollow_path.path = 'p'\n[paths.p]\npoints = [<0, 0>, <15, 0>, <15, 20>]";
        let track = pose.track(&text, 750);
        let last = track[track.len() - 1];
        assert!(nearest(&track, 15.0, 20.0) < 0.5, "{pose:?}");
        assert!(
            last.position.y > 55.0 && last.velocity.distance(glam::Vec2::Y * 5.0) < 0.1,
            "{last:?}"
        );
    }
}
