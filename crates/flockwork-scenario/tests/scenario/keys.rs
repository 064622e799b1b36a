//! An assignment can name any key that TOML can quote.

use crate::support::*;

#[test]
fn a_flock_of_any_name_can_be_set_and_varied() {
    let quoted =
        [r#""big birds""#, "'a=b'", r#""a.b = c""#, r#""it's \"x=1\"""#, r"'a\t.b'", r#""\u00f6""#];
    for name in quoted {
        let mut scenario = Scenario::parse("", &format!("flocks.{name}.spawn.count = 1")).unwrap();
        scenario.set("world.ticks=0").unwrap();
        let axis = Axis::new(&format!("flocks.{name}.spawn.count=4,5")).unwrap();
        let mut settings = SweepSettings::default().with_axes(vec![axis]);
        settings.metrics = vec!["count".into()];
        let sweep = Sweep::new(&scenario, &settings, &Options::default()).unwrap();
        let mut results = SweepResults::new(&sweep);
        results.run(&false.into(), |_| {}).unwrap();
        assert_eq!(results.finished_runs(), 2, "{name}");

        scenario.set(&format!("flocks . {name} . spawn.count = 3")).unwrap();
        let mut simulation = Simulation::new(&scenario).unwrap();
        assert_eq!(
            (simulation.flocks().len(), simulation.sample().boids().len()),
            (1, 3),
            "{name}"
        );
        let settings = simulation.settings();
        let radius = settings.iter().find(|setting| setting.parts[2..] == ["radius"]).unwrap();
        simulation.set(&format!("{}=2", radius.key)).unwrap();
        assert_eq!(resume(&saved(&simulation)).unwrap().flocks()[0].settings.radius(), 2.0);
    }
}

#[test]
fn a_name_with_spaces_or_accents_needs_no_quotes() {
    let mut scenario = Scenario::parse("", "flocks.'gro\u{df}e birds'.spawn.count = 1").unwrap();
    scenario.set("flocks.gro\u{df}e birds.spawn.count=2").unwrap();
    assert_eq!(Simulation::new(&scenario).unwrap().sample().boids().len(), 2);
}
