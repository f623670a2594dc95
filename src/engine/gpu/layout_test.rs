//! A test helper that checks that a Rust struct and the WGSL struct that mirrors it have the same memory layout.

use naga::TypeInner;

/// Compares the size of `$rust` and the offsets of the listed fields with naga's layout of the
/// struct `$wgsl` in the shader at `$path`.
macro_rules! assert_same_layout {
    ($rust:ty, $path:literal, $wgsl:literal, $($field:ident)*) => {
        $crate::engine::gpu::layout_test::assert_same_layout!($rust, in &$crate::effect::cook::engine_shader($path, &[]), $wgsl, $($field)*);
    };
    ($rust:ty, in $module:expr, $wgsl:literal, $($field:ident)*) => {
        let fields = [$((stringify!($field), std::mem::offset_of!($rust, $field))),*];
        $crate::engine::gpu::layout_test::compare($module, $wgsl, size_of::<$rust>(), &fields);
    };
}
pub(crate) use assert_same_layout;

/// Asserts that the WGSL struct `name` has this size, and has each of `fields` at its given offset.
pub fn compare(module: &naga::Module, name: &str, size: usize, fields: &[(&str, usize)]) {
    let (_, ty) =
        module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect("the shader has the struct");
    let TypeInner::Struct { members, span } = &ty.inner else { panic!("`{name}` is no struct") };
    assert_eq!(*span as usize, size, "the size of `{name}`");
    for (field, offset) in fields {
        let member = members.iter().find(|member| member.name.as_deref() == Some(field));
        assert_eq!(member.map(|member| member.offset as usize), Some(*offset), "`{name}.{field}`");
    }
}
