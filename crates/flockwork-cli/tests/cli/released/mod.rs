//! Programs that were written against released versions. Their files are never edited, so no later
//! formatter or lint applies to them.
#![allow(clippy::all, deprecated)]

#[rustfmt::skip]
mod first_release;
