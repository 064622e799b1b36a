/// A scratch buffer starts with room for more than a region or a search usually has, so that the memory
/// of a long run stays level instead of creeping up with each record.
const USUAL_MOST: usize = 8192;

/// Replaces the contents of a scratch buffer.
#[inline]
pub(crate) fn refill<T>(buffer: &mut Vec<T>, values: impl IntoIterator<Item = T>) {
    buffer.clear();
    buffer.reserve(USUAL_MOST);
    buffer.extend(values);
}

/// The first `len` values, made if need be. Buffers only grow, so nothing is cleared per use.
#[inline(always)]
pub(crate) fn grow<T: Clone + Default>(values: &mut Vec<T>, len: usize) -> &mut [T] {
    #[cold]
    #[inline(never)]
    fn extend<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
        values.reserve(len.max(USUAL_MOST) - values.len());
        values.resize(len, T::default());
    }
    if values.len() < len {
        extend(values, len);
    }
    &mut values[..len]
}

/// Makes room for `len` items in a buffer whose contents may be lost. Growing it in the usual way
/// would hold the old block and the new at once.
pub fn make_room<T>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        *buffer = Vec::new();
        buffer.reserve_exact(len + len / 16);
    }
}
