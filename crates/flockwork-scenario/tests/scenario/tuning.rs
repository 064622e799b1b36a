//! What a viewer needs: a list of the settings, and the file with changes written into it.

use flockwork_loader::front_end::SettingValue;

use crate::support::*;

#[test]
fn the_settings_have_their_kinds_and_present_values() {
    let simulation = start(
        "world.bounds = { kind = 'wrap' }
         flocks.a = { spawn = { count = 3, center = [1, 2, 3] }, separation = [{}, { sees = ['a'], range = 2 }] }",
    );
    let settings = simulation.settings();
    let find = |key: &str| settings.iter().find(|setting| setting.key == key).unwrap();
    let kinds = ["open", "wrap", "bounce"].map(String::from).to_vec();
    for (key, value) in [
        ("world.bounds.kind", SettingValue::Choice(Some("wrap".into()), kinds)),
        ("flocks.a.spawn.count", SettingValue::Integer(Some(3))),
        ("flocks.a.spawn.center", SettingValue::Vector(Some(vec![1.0, 2.0, 3.0]))),
        ("flocks.a.motion.max_speed", SettingValue::Number(Some(7.5))),
        ("flocks.a.separation.0.range", SettingValue::Number(None)),
        ("flocks.a.separation.1.enabled", SettingValue::Switch(true)),
        ("flocks.a.separation.1.sees", SettingValue::Other(Some("[\"a\"]".into()))),
        ("flocks.a.wander", SettingValue::Absent),
    ] {
        assert_eq!(find(key).value, value, "{key}");
    }
    assert!(find("flocks.a.perception.fov").description.contains("in degrees"));
    assert!(find("flocks.a.radius").is_live && !find("flocks.a.spawn.count").is_live);
}

#[test]
fn saving_changes_only_what_was_set() {
    let text = "# Mine.\n[flocks.a]\nspawn.count = 5 # few\nseparation = [{}, { range = 2 }]\n\n[[events]]\nat = 1 # soon\ndespawn = {}\n";
    let mut scenario = Scenario::parse("a.toml", text).unwrap();
    assert_eq!(scenario.to_toml(), text);
    for change in [
        "flocks.a.spawn.count=7",
        "flocks.a.separation.1.range=inf",
        "flocks.a.separation.1.weight=2",
        "flocks.a.motion.max_speed=2.5",
        "events.0.at=3",
        "world.seed=18446744073709551615",
    ] {
        scenario.set(change).unwrap();
    }
    assert_eq!(
        scenario.to_toml(),
        "# Mine.\n[flocks.a]\nspawn.count = 7 # few\nseparation = [{}, { range = inf, weight = 2 }]\nmotion = { max_speed = 2.5 }\n\n\
         [[events]]\nat = 3 # soon\ndespawn = {}\n\n[world]\nseed = 18446744073709551615\n"
    );
}

#[test]
fn every_built_in_scenario_saves_as_what_it_has_become() {
    for built_in in BuiltIn::ALL {
        let mut scenario = flockwork_scenario::built_in(built_in.name()).unwrap();
        for change in [
            "targets.player={ position = [1, 2, 3] }",
            "world.bounds=open",
            "expect=[]",
            "obstacles={}",
        ] {
            scenario.set(change).unwrap();
        }
        let saved = Scenario::parse("saved", &scenario.to_toml()).unwrap();
        for section in ["world", "flocks", "targets", "paths", "obstacles", "expect"] {
            assert_eq!(saved.get(section), scenario.get(section), "{}", built_in.name());
        }
    }
}

#[test]
fn saving_keeps_integers_of_any_size_and_the_text_around_them() {
    for large in [
        "9223372036854775808",
        "18_446_744_073_709_551_615",
        "0xffffffffffffffff",
        "-9223372036854775809",
    ] {
        let text = format!(
            "# Mine: \"<integer>\" \"\u{f8ff}\"\n[world]\nseed = {large} # lucky\nticks = 5\n\n\
             [[events]]\nset = {{ b = [1, {large}], a = {large} }}\n"
        );
        let mut scenario = Scenario::parse("a.toml", &text).unwrap();
        assert_eq!(scenario.to_toml(), text);
        scenario.set("world.ticks=7").unwrap();
        scenario.set("world.seed=9223372036854775809").unwrap();
        let expected =
            text.replace("ticks = 5", "ticks = 7").replacen(large, "9223372036854775809", 1);
        assert_eq!(scenario.to_toml(), expected);
        scenario.set("name='<integer>'").unwrap();
        assert_eq!(scenario.get("name").unwrap(), "\"<integer>\"");
    }
}
