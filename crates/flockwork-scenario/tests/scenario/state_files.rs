use crate::support::*;

const SCENARIO: &str = "[flocks.a]\nspawn = { file = 'start.csv' }\n[flocks.b]\n";
const CLEAN: &str = "id,flock,x,y,z,vx,vy,vz\n3,a,0.5,-1.25,2,1,0,0\n7,b,1234.5,0,0,0,2.5,0\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Simulation, Error> {
    start_with(SCENARIO, &[("start.csv", bytes.as_ref())])
}

/// The rows of the clean file under another header, and with another separator.
fn with_header(header: &str, separator: &str) -> String {
    format!("{header}\n{}", CLEAN.split_once('\n').unwrap().1.replace(',', separator))
}

#[test]
fn rows_become_boids_of_the_flocks_they_name() {
    let sample = read(CLEAN).unwrap().sample();
    let boids: Vec<_> =
        sample.boids().iter().map(|b| (b.id, b.flock, b.position, b.velocity, b.heading)).collect();
    assert_eq!(
        boids,
        [
            (3, 0, Vec3::new(0.5, -1.25, 2.0), Vec3::X, Vec3::X),
            (7, 1, Vec3::X * 1234.5, Vec3::Y * 2.5, Vec3::Y)
        ]
    );
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let utf16 = |unit: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let texts = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', " , "),
        CLEAN
            .replace("0.5", "\"0,5\"")
            .replace("-1.25", "\"−1,25\"")
            .replace("1234.5", "\"1234,5\"")
            .replace("2.5", "\"2,5\""),
        CLEAN.replace("id,flock,x,y,z,vx", "ID,Flock, X (m),Pos Y,Z,Velocity_x"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",note\n").replace("3,a", "3.0,a"),
        CLEAN.replace(',', " "),
        format!("  {}", CLEAN.replace(',', " \t  ").replace('\n', " \n  ")),
        CLEAN.replace(',', " ").replace('.', ","),
        format!("# x y z of each id and flock, with vx vy vz\n{CLEAN}"),
        format!("# at rest\n# {}# the end", CLEAN.replace("vz\n", "vz\n# one, two\n#1,a,0,0,0\n")),
        with_header("# id flock x/m y/m z/m vx/m/s vy/(m/s) vz/ms-1", "\t"),
        with_header("#id flock x [m] y (in m) z / m vx vy vz", " "),
        with_header("% columns: id flock x y z vx vy vz", ", "),
        with_header("# id,flock,x,y,z,vx,vy,vz", " "),
        with_header("# id flock x y z vx vy vz\n# id flock x y z vx vy vz are in SI units", " "),
        with_header("id,flock,x,y,z,vx,vy,vz\n,,-,-,,-,-,-", ","),
        with_header("id;flock;x/m;y/m;z/m;vx;vy;vz", ";"),
        with_header("id,flock,x,y,z,vx,vy,vz\n,,m,Metres,[L],m/s,m/s,m/s", ","),
        with_header("id flock x y z vx vy vz\nmm mm mm mm/s mm/s mm/s", " "),
        CLEAN.replace("3,a", "3.000000000000000000e+00,a").replace("7,b", "70E-1,b"),
        CLEAN.replace("3,a", "3.000,a").replace("7,b", "7.000000,b"),
        CLEAN.replace("id,", "color,id,").replace("3,a", "#ff8800,3,a").replace("7,b", "# 2,7,b"),
        CLEAN.replace("vz\n", "vz,x/L\n"),
        format!("Starting positions, take 2\nx\n\n{CLEAN}"),
        "vz,vy,vx,z,y,x,flock,id\n0,2.5,0,0,0,1.2345e3,b,7\n0,0,1,2,-1.25,.5,a,3".to_owned(),
    ];
    let encoded = [
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        utf16(u16::to_le_bytes, ""),
        utf16(u16::to_be_bytes, ""),
        [b"Caf\xe9 at 20 \xb0C\n", CLEAN.as_bytes()].concat(),
    ];
    let expected = read(CLEAN).unwrap().state_hash();
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(
            read(&bytes).unwrap().state_hash(),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_place() {
    let cases: &[(&str, &[&str])] = &[
        ("x,y,z\n1,2,3\n\n1,NaN,3", &["line 4", "column `y`", "finite"]),
        ("x,y,z\n1,two,3", &["line 2", "column `y`", "\"two\""]),
        ("x,y,z\n1,2", &["line 2", "column `z`", "empty"]),
        ("x,y,z\n1,5,2,5,3,5", &["line 2", "6 cells"]),
        ("x,y\n1,2", &["line 1", "`z` is missing"]),
        ("x,y,z,vx\n1,2,3,4", &["`vy` is missing"]),
        ("x,y,z,vx_mps\n1,2,3,4", &["looks like a velocity"]),
        ("x,y,z,X\n1,2,3,4", &["two columns"]),
        ("1,2,3", &["header"]),
        ("", &["empty"]),
        ("id,x,y,z\n1,0,0,0\n1,0,0,0", &["line 3", "id 1 already"]),
        ("flock,x,y,z\nA,0,0,0", &["line 2", "did you mean `a`?"]),
        ("x,y,z\n\"1,234\",0,0", &["line 2", "thousands"]),
        ("x;y;z\n1.234;0;0", &["line 2", "thousands"]),
        ("x;y;z\n1,5;0;0\n1.234;0;0", &["line 3", "different decimal marks"]),
        ("x y z\n1 2 3\n1 2", &["line 3", "2 cells"]),
        ("name x y z w\nbig bird 1 2 3 4", &["line 2", "6 cells"]),
        ("# ITEM: ATOMS x y z w\n1 2 3 4", &["line 2", "4 cells"]),
        ("x,y,z\nNA,NA,NA\n1,2,3", &["line 2", "\"NA\""]),
        ("x,y,z\n-,-,-\n1,2,3", &["line 2", "\"-\""]),
        ("x,y,z\n1,2,3\n#N/A,2,3", &["line 3", "\"#N/A\""]),
        ("id,x,y,z\n#1,1,2,3\n#2,1,2,3", &["line 2", "\"#1\""]),
        ("x y z\n# a \"b\n1 2 3\n# c\"\n4 5 6", &["line 2", "quote"]),
        ("x,y,z\n1,2,3\nm,m,m", &["line 3", "\"m\""]),
        ("color,x,y,z\n#ff8800,a,b,c", &["line 2", "\"a\""]),
        ("x/m,y/m,z/m,x/cm\n1,2,3,4", &["two columns"]),
        ("id,x,y,z\n1.5e+00,0,0,0", &["line 2", "whole number"]),
        ("id,x,y,z\n1.000000000000000001e+00,0,0,0", &["line 2", "whole number"]),
        ("id,x,y,z\n-1.0e+00,0,0,0", &["line 2", "whole number"]),
        ("id,x,y,z\n1e19,0,0,0", &["line 2", "whole number"]),
        ("id;x;y;z\n1.000;0;0;0", &["line 2", "thousands"]),
        ("x,y,z,note\n1,2,3,\"oops\n4,5,6,fine\n", &["line 2", "quote"]),
    ];
    for (text, parts) in cases {
        assert_refused(read(text), &[&["start.csv"], *parts].concat());
    }
}

#[test]
fn without_velocities_boids_start_at_rest_with_seeded_headings() {
    let sample = read("x,y,z\n0,0,0\n0,0,0\n").unwrap().sample();
    let [first, second] = sample.boids() else { panic!("there are two rows") };
    assert_eq!((first.id, second.id, first.velocity), (0, 1, Vec3::ZERO));
    assert!(first.heading.is_normalized() && first.heading != second.heading);
}

#[test]
fn a_written_state_reads_back_exactly_and_keeps_names_as_text() {
    let flocks =
        |spawn: &str| format!("flocks.'=cmd()'.spawn = {spawn}\nflocks.'a,\"b\"'.spawn = {spawn}");
    let written = run(&mut start(&flocks("{ count = 200 }")), 3);
    let file = tempfile::NamedTempFile::new().unwrap();
    written.write_state(OutputFile::create(file.path()).unwrap()).unwrap();
    let text = std::fs::read_to_string(file.path()).unwrap();
    assert!(text.starts_with("id,flock,x,y,z,vx,vy,vz\n0,'=cmd(),"));

    let read =
        start_with(flocks("{ file = 's.csv' }"), &[("s.csv", text.as_bytes())]).unwrap().sample();
    let states = |sample: &Sample| {
        sample.boids().iter().map(|b| (b.id, b.flock, b.position, b.velocity)).collect::<Vec<_>>()
    };
    assert_eq!(states(&read), states(&written));
}

#[test]
fn a_file_of_many_pieces_reads_as_a_whole_and_its_errors_have_the_right_lines() {
    let rows: String = (0..40_000)
        .map(|id| format!("{id},{id}.5,1,2,\"a note that goes\r\non for two lines\"\r\n"))
        .collect();
    let text = format!("id,x,y,z,note\r\n{rows}");
    let load = |bytes: &[u8]| start_with("flocks.a.spawn.file = 'a.csv'", &[("a.csv", bytes)]);
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (stray_quote, old_mac) = (format!("A 12\" tank\n{text}"), text.replace("\r\n", "\r"));
    for bytes in [text.as_bytes(), &wide, stray_quote.as_bytes(), old_mac.as_bytes()] {
        let sample = load(bytes).unwrap().sample();
        assert!(
            sample
                .boids()
                .iter()
                .map(|boid| boid.position.x)
                .eq((0..40_000).map(|id| id as f32 + 0.5))
        );
    }
    assert_refused(load(text.replace("39999.5", "oops").as_bytes()), &["line 80000", "oops"]);
    assert_refused(
        load(text.replace(",7.5,", ",\"7,5\",").as_bytes()),
        &["line 16", "different decimal marks"],
    );
}

#[test]
fn a_flock_is_found_however_its_accents_are_composed() {
    let (whole, apart) = ("m\u{f6}wen", "mo\u{308}wen");
    for (in_scenario, in_file) in [(whole, apart), (apart, whole)] {
        let scenario = format!("flocks.a.spawn.file = 's.csv'\nflocks.'{in_scenario}' = {{}}");
        let rows = format!("flock,x,y,z\n{in_file},0,0,0");
        assert_eq!(
            start_with(scenario, &[("s.csv", rows.as_bytes())]).unwrap().sample().boids()[0].flock,
            1
        );
    }
}

#[test]
fn a_flock_is_found_in_a_file_from_windows_unless_two_would_fit() {
    let load = |more: &str| {
        let scenario = format!("flocks.a.spawn.file = 's.csv'\nflocks.'m\u{f6}wen' = {{}}\n{more}");
        start_with(scenario, &[("s.csv", b"flock,x,y,z\nm\xf6wen,0,0,0")])
    };
    assert_eq!(load("").unwrap().sample().boids()[0].flock, 1);
    assert_refused(load("flocks.'m\u{e4}wen' = {}"), &["line 2", "UTF-8"]);
}

#[test]
fn a_large_id_that_is_written_as_a_float_keeps_every_digit() {
    let sample = read("id x y z\n9.007199254740993000e+15 0 0 0").unwrap().sample();
    assert_eq!(sample.boids()[0].id, (1 << 53) + 1);
}

#[test]
fn a_line_ending_or_a_letter_may_lie_across_two_pieces() {
    let scenario = "flocks.'\u{f6}'.spawn.file = 's.csv'";
    let (head, tail) = ("note,flock,x,y,z\r\n", ",\u{f6},1,2,3\r\n,\u{f6},oops,2,3");
    for before_the_cut in [2, 10] {
        let note = "n".repeat((1 << 20) - head.len() - before_the_cut);
        let text = format!("{head}{note}{tail}");
        assert_refused(start_with(scenario, &[("s.csv", text.as_bytes())]), &["line 3", "oops"]);
    }
}

#[test]
fn lengths_in_two_units_are_refused_by_name() {
    let load = |file: &str| {
        let text =
            "world.space = 'xy'\nflocks.a = { spawn.file = 'a.csv', arrive.target = 'goal' }";
        start_with(text, &[("a.csv", file.as_bytes())])
    };
    for (file, units) in [
        ("x (m),y (m),goal_x (mm),goal_y (mm)\n0,0,5000,0", ["`m`", "`mm`"]),
        ("x [cm],y [Metres]\n0,0", ["`cm`", "`m`"]),
        ("x/m,y/m,vx/(km/h),vy/(km/h)\n0,0,1,1", ["`m`", "`km`"]),
        ("x,y,vx,vy\npx,px,in/s,in/s\n0,0,1,1", ["`px`", "`in`"]),
        ("id x y\nm ft\n1 0 0", ["`m`", "`ft`"]),
    ] {
        assert_refused(load(file), &units);
    }
    for file in [
        "x (m),y (in meters),vx (m/s),vy [m s^-1]\n0,0,1,1",
        "x (east),y (north)\n0,0",
        "x (m),y (m),z (cm),height (cm)\n0,0,170,170",
    ] {
        assert!(load(file).is_ok(), "{file}");
    }
}
