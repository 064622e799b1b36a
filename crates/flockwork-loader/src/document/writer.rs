//! Writing a document back as TOML.

use std::ops::Range;

use toml_edit::{DocumentMut, Item, Table};

use super::tree::{Document, Node, Origin, Value};

impl Document {
    /// The file's text, changed only where the document now differs from it.
    pub(crate) fn to_text(&self) -> String {
        let mark = Mark::absent_from(&format!("{} {}", self.text, self.root.to_json()));
        let parsed = Self::parse("", &self.text).ok().and_then(|original| {
            Some((mark.disguise_all(&original).parse::<DocumentMut>().ok()?, original.root))
        });
        // Should the text not be editable, every value is written anew, so that none is lost.
        let (file, original) = parsed.unzip();
        let mut file = file.unwrap_or_default();
        update(file.as_item_mut(), original.as_ref(), &self.root, true, &mark);
        mark.remove(&file.to_string())
    }
}

/// `toml_edit` cannot hold an integer of more than 63 bits, which a seed may be. Such an integer
/// passes through it as a string with this word at both ends.
struct Mark(String);

impl Mark {
    /// Chooses a word that cannot be mistaken for any part of `text`.
    fn absent_from(text: &str) -> Self {
        let mut word = String::from("<integer>");
        while text.contains(&word) {
            word = format!("<{word}{}>", word.len());
        }
        Self(word)
    }

    fn disguise(&self, integer: &str) -> String {
        format!("{0}{integer}{0}", self.0)
    }

    /// Returns the text of a file with its large integers as strings, spelled as they were.
    fn disguise_all(&self, file: &Document) -> String {
        let mut spans = Vec::new();
        file.root.find_large_integers(&mut spans);
        spans.sort_by_key(|span| span.start);
        let (mut text, mut done) = (String::new(), 0);
        for span in spans {
            text += &file.text[done..span.start];
            done = span.end;
            text += &format!("\"{}\"", self.disguise(&file.text[span]));
        }
        text + &file.text[done..]
    }

    /// Turns the disguised integers in `text` back into integers.
    fn remove(&self, text: &str) -> String {
        text.replace(&format!("\"{}", self.0), "").replace(&format!("{}\"", self.0), "")
    }
}

/// Edits `item`, which was parsed as `old`, so that it holds `new`.
fn update(item: &mut Item, old: Option<&Node>, new: &Node, is_root: bool, mark: &Mark) {
    let old = old.filter(|_| !item.is_none());
    match (old.map(|old| &old.value), &new.value) {
        _ if old.is_some_and(|old| old.to_json() == new.to_json()) => {}
        (_, Value::Table(new)) if item.is_table_like() && !(new.is_empty() && is_implied(item)) => {
            let is_inline = item.is_inline_table();
            let Some(table) = item.as_table_like_mut() else { return };
            let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
            keys.iter()
                .filter(|key| !new.contains_key(*key))
                .for_each(|key| drop(table.remove(key)));
            for (key, node) in new {
                match table.get_mut(key) {
                    Some(item) => {
                        update(item, old.and_then(|old| old.get(&[key])), node, false, mark)
                    }
                    None => {
                        table.insert(key, fresh(node, is_root, mark));
                        if is_inline {
                            table.fmt();
                        }
                    }
                }
            }
        }
        (Some(Value::List(old)), Value::List(new))
            if old.len() == new.len() && item.is_array_of_tables() =>
        {
            for ((table, old), new) in item
                .as_array_of_tables_mut()
                .into_iter()
                .flat_map(|all| all.iter_mut())
                .zip(old)
                .zip(new)
            {
                let mut inner = Item::Table(std::mem::take(table));
                update(&mut inner, Some(old), new, false, mark);
                *table = inner.into_table().unwrap_or_default();
            }
        }
        _ => {
            let mut value = new.to_toml(mark);
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
    }
}

/// Whether `item` is a table that only its entries stand for in the text, so that it would vanish with them.
fn is_implied(item: &Item) -> bool {
    item.as_table().is_some_and(Table::is_implicit)
        || item.as_table_like().is_some_and(|it| it.is_dotted())
}

/// Makes a new item from `node`. If `is_section`, a table gets a `[header]` of its own.
fn fresh(node: &Node, is_section: bool, mark: &Mark) -> Item {
    match node.to_toml(mark) {
        toml_edit::Value::InlineTable(table) if is_section => Item::Table(Table::from_iter(table)),
        value => Item::Value(value),
    }
}

impl Node {
    /// Writes the value as TOML on one line.
    pub(crate) fn to_text(&self) -> String {
        let mark = Mark::absent_from(&self.to_json().to_string());
        mark.remove(&self.to_toml(&mark).to_string())
    }

    /// Adds the places in the file of the integers that `toml_edit` cannot hold.
    fn find_large_integers(&self, spans: &mut Vec<Range<usize>>) {
        match (&self.value, &self.origin) {
            (Value::Integer(number), Origin::File { value, .. })
                if i64::try_from(*number).is_err() =>
            {
                spans.push(value.clone());
            }
            (Value::List(items), _) => {
                items.iter().for_each(|item| item.find_large_integers(spans))
            }
            (Value::Table(table), _) => {
                table.values().for_each(|node| node.find_large_integers(spans))
            }
            _ => {}
        }
    }

    fn to_toml(&self, mark: &Mark) -> toml_edit::Value {
        match &self.value {
            Value::Bool(value) => (*value).into(),
            Value::Integer(value) => i64::try_from(*value)
                .map_or_else(|_| mark.disguise(&value.to_string()).into(), Into::into),
            Value::Float(value) => (*value).into(),
            Value::Text(text) => text.into(),
            Value::List(items) => items.iter().map(|item| item.to_toml(mark)).collect(),
            Value::Table(table) => {
                table.iter().map(|(key, node)| (key, node.to_toml(mark))).collect()
            }
        }
    }
}
