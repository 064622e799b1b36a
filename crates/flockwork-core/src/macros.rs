/// Gives a type with public fields a `with_…` method per field, since a type that may grow cannot
/// be written as a literal. `Some(T)` is for a field that holds an `Option<T>`.
#[macro_export]
macro_rules! setters {
    () => {};
    ($method:ident => $field:ident: Some($type:ty), $($rest:tt)*) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, $field: $type) -> Self {
            self.$field = Some($field);
            self
        }
        $crate::setters!($($rest)*);
    };
    ($method:ident => $field:ident: $type:ty, $($rest:tt)*) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, $field: $type) -> Self {
            self.$field = $field;
            self
        }
        $crate::setters!($($rest)*);
    };
}

/// Lets a tuple struct stand in for its one field.
macro_rules! wraps {
    ($($name:ident($inner:ty)),*) => {$(
        impl std::ops::Deref for $name {
            type Target = $inner;
            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }
    )*};
}
