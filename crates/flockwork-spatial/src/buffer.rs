/// The first `len` values, made if need be. Buffers only grow, so nothing is cleared per use.
#[inline(always)]
pub(crate) fn grow<T: Clone + Default>(values: &mut Vec<T>, len: usize) -> &mut [T] {
    #[cold]
    #[inline(never)]
    fn extend<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
        values.resize(len, T::default());
    }
    if values.len() < len {
        extend(values, len);
    }
    &mut values[..len]
}
