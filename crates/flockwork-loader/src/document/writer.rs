//! Writing a document back as TOML.

use toml_edit::{DocumentMut, Item, Table};

use super::tree::{Document, Node, Value};

impl Document {
    /// The file's text, changed only where the document now differs from it.
    pub(crate) fn to_text(&self) -> String {
        let mut file: DocumentMut = self.text.parse().unwrap_or_default();
        let original = Self::parse("", &self.text).ok();
        update(
            file.as_item_mut(),
            original.as_ref().map(|original| &original.root),
            &self.root,
            true,
        );
        unmark(&file.to_string())
    }
}

/// `toml_edit` cannot hold an integer of more than 63 bits, which a seed may be. Such an integer
/// passes through it as a string with this character at both ends.
const MARK: char = '\u{f8ff}';

fn unmark(text: &str) -> String {
    text.replace(&format!("\"{MARK}"), "").replace(&format!("{MARK}\""), "")
}

/// Edits `item`, which was parsed as `old`, so that it holds `new`.
fn update(item: &mut Item, old: Option<&Node>, new: &Node, is_root: bool) {
    let old = old.filter(|_| !item.is_none());
    match (old.map(|old| &old.value), &new.value) {
        _ if old.is_some_and(|old| old.to_json() == new.to_json()) => {}
        (_, Value::Table(new)) if item.is_table_like() => {
            let is_inline = item.is_inline_table();
            let Some(table) = item.as_table_like_mut() else { return };
            let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
            keys.iter()
                .filter(|key| !new.contains_key(*key))
                .for_each(|key| drop(table.remove(key)));
            for (key, node) in new {
                match table.get_mut(key) {
                    Some(item) => update(item, old.and_then(|old| old.get(&[key])), node, false),
                    None => {
                        table.insert(key, fresh(node, is_root));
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
                update(&mut inner, Some(old), new, false);
                *table = inner.into_table().unwrap_or_default();
            }
        }
        _ => {
            let mut value = new.to_toml();
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
    }
}

/// Makes a new item from `node`. If `is_section`, a table gets a `[header]` of its own.
fn fresh(node: &Node, is_section: bool) -> Item {
    match node.to_toml() {
        toml_edit::Value::InlineTable(table) if is_section => Item::Table(Table::from_iter(table)),
        value => Item::Value(value),
    }
}

impl Node {
    /// Writes the value as TOML on one line.
    pub(crate) fn to_text(&self) -> String {
        unmark(&self.to_toml().to_string())
    }

    fn to_toml(&self) -> toml_edit::Value {
        match &self.value {
            Value::Bool(value) => (*value).into(),
            Value::Integer(value) => i64::try_from(*value)
                .map_or_else(|_| format!("{MARK}{value}{MARK}").into(), Into::into),
            Value::Float(value) => (*value).into(),
            Value::Text(text) => text.into(),
            Value::List(items) => items.iter().map(Self::to_toml).collect(),
            Value::Table(table) => table.iter().map(|(key, node)| (key, node.to_toml())).collect(),
        }
    }
}
