//! Turns an effect's `parameters` table into the `VfxParameters` of each of its modules, and provides
//! `vfx_parameters()`.

use super::{
    import_graph::ImportGraph,
    scopes::Role,
    structs::{Field, PARAMETERS, StructDeclaration},
    unit::SourceUnit,
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result},
    source::TableParameter,
};

/// The function that returns a player's parameters.
pub const ACCESSOR: &str = "vfx_parameters";

/// Refuses a hand-written `VfxParameters` in an effect that has a table.
pub fn check_no_conflict(graph: &ImportGraph, hand_written: Option<&StructDeclaration<'_>>) -> Result<()> {
    let Some((first, declared)) = graph.parameter_table.first().zip(hand_written) else { return Ok(()) };
    let message = format!("`{PARAMETERS}` is declared here, and also by the effect's `parameters` at {}", first.span);
    let hint = "move the struct's fields into the table and remove the struct, or remove the table";
    Err(Diagnostic::new(Code::ReservedSurfaceConflict, message, "a table or a struct, but not both", hint)
        .at(declared.span())
        .with("token", PARAMETERS))
}

/// Returns the WGSL of the struct that the table declares, which is empty for an empty table.
pub fn struct_declaration(table: &[TableParameter]) -> String {
    let members: String = table.iter().map(|parameter| format!("{}: {}, ", parameter.name, parameter.ty)).collect();
    if table.is_empty() { members } else { format!("struct {PARAMETERS} {{ {members}}}\n") }
}

/// Returns the members of the struct that the table declares.
pub fn fields(table: &[TableParameter]) -> Vec<Field> {
    let fields = table.iter().scan(0, |next_word: &mut usize, TableParameter { name, ty, default, span }| {
        let word = next_word.next_multiple_of(ty.alignment());
        *next_word = word + ty.width();
        Some(Field { name: name.clone(), ty: *ty, offset: word as u32 * 4, default: *default, span: span.clone() })
    });
    fields.collect()
}

/// Whether a module uses `vfx_parameters` without declaring or importing anything of that name itself.
pub fn calls_accessor(root: &SourceUnit) -> bool {
    root.preprocessed.contains(ACCESSOR)
        && root.words(Role::Global).contains(ACCESSOR)
        && !root.items().contains(&ACCESSOR)
        && root.imported_path(ACCESSOR) == ACCESSOR
}

/// Returns the WGSL of `vfx_parameters()`, given the path of the struct.
pub fn accessor(path: &str) -> String {
    format!("fn {ACCESSOR}() -> {path} {{ return forgeax_vfx_parameters; }}\n")
}
