//! Picking the sections of a benchmark on the command line.

/// The words on the command line, without the flags that Cargo adds.
pub fn wanted() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect()
}

/// Runs each of the `sections` that is [`wanted`] under its name as a heading, or all if no word is given.
pub fn run(sections: &[(&str, fn())]) {
    let wanted = wanted();
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n# {name}");
            section();
        }
    }
}
