//! The loader as a game uses it. One module per promise, in one binary to keep linking short.

mod pinned;
mod set_up;
