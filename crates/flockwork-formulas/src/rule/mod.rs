//! Behaviors that are written as formulas.

mod behavior;
mod kind;
mod source;
mod states;

pub use self::behavior::{Formula, FormulaState};
pub(crate) use self::kind::FormulaKind;
pub(crate) use self::states::hash_states;
