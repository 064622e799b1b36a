//! Advice for a name that is not known.

const MOST_LISTED: usize = 40;

/// Suggests the one of `choices` that is most like `given`, or lists them if none is close.
pub fn suggestion(given: &str, choices: &[&str]) -> Option<String> {
    let given = given.chars().take(64).collect::<String>().to_lowercase();
    let likeness = |choice: &str| {
        let choice = choice.to_lowercase();
        let contains = given.len() > 2
            && (choice.contains(&given) || choice.len() > 2 && given.contains(&choice));
        strsim::normalized_damerau_levenshtein(&given, &choice) + if contains { 0.3 } else { 0.0 }
    };
    let best = choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    if likeness(best) >= 0.6 {
        return Some(format!("did you mean `{best}`?"));
    }
    let (listed, others) = choices.split_at(choices.len().min(MOST_LISTED));
    Some(format!(
        "expected one of `{}`{}",
        listed.join("`, `"),
        if others.is_empty() { "" } else { " and more" }
    ))
}
