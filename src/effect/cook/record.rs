//! Decides which fields of a particle are kept in memory, and where.
//!
//! A record is a few lanes of four words. A field that no hook writes takes no room.

use std::collections::BTreeSet;

use naga::{Expression, Function, Handle, Module, Statement, Type, TypeInner};

use super::{
    ir, library,
    structs::Field,
    value::{Bits, ValueType},
};

/// A field of `VfxParticle`.
pub struct CoreField {
    pub name: &'static str,
    pub ty: ValueType,
    /// Its value before `vfx_spawn`.
    pub initial: &'static [f64],
    /// The engine writes it, or reads it on every tick.
    always_stored: bool,
}

const fn core(name: &'static str, ty: ValueType, initial: &'static [f64], always_stored: bool) -> CoreField {
    CoreField { name, ty, initial, always_stored }
}

/// In the order of the prelude's struct.
pub const CORE_FIELDS: [CoreField; 13] = [
    core("position", ValueType::Vec3, &[0.0; 3], true),
    core("age", ValueType::F32, &[0.0], true),
    core("velocity", ValueType::Vec3, &[0.0; 3], false),
    core("lifetime", ValueType::F32, &[1.0], false),
    core("color", ValueType::Vec4, &[1.0; 4], false),
    core("sprite_size", ValueType::Vec2, &[1.0; 2], false),
    core("sprite_rotation", ValueType::F32, &[0.0], false),
    core("sub_image", ValueType::F32, &[0.0], false),
    core("mesh_orientation", ValueType::Vec4, &[0.0, 0.0, 0.0, 1.0], false),
    core("mesh_scale", ValueType::Vec3, &[1.0; 3], false),
    core("material_random", ValueType::F32, &[0.0], true),
    core("id", ValueType::U32, &[0.0], true),
    core("alive", ValueType::U32, &[1.0], false),
];

/// Where one field's value is found.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub is_custom: bool,
    pub ty: ValueType,
    /// The index of its first word in the record; `None` where it always has its initial value.
    pub word: Option<usize>,
    pub initial: Bits,
}

impl Column {
    /// A column that is the same for every particle.
    pub fn constant(ty: ValueType, numbers: &[f64]) -> Self {
        let initial = ty.encode(numbers).unwrap_or_default();
        Self { name: String::new(), is_custom: false, ty, word: None, initial }
    }

    /// Its name in tables and messages.
    pub fn title(&self) -> String {
        format!("{}{}", if self.is_custom { "custom." } else { "" }, self.name)
    }

    /// The same for one of its components.
    pub fn component_title(&self, at: usize) -> String {
        self.title() + if self.ty.width() == 1 { "" } else { [".x", ".y", ".z", ".w"][at] }
    }

    /// Whether NaN or infinity in it is a fault. An endless lifetime is not.
    pub fn must_be_finite(&self) -> bool {
        self.word.is_some() && !matches!(self.ty, ValueType::I32 | ValueType::U32) && self.title() != "lifetime"
    }

    /// The field's value in one record.
    pub fn read(&self, record: &[u32]) -> Bits {
        let mut bits = self.initial;
        if let Some(word) = self.word {
            bits[..self.ty.width()].copy_from_slice(&record[word..word + self.ty.width()]);
        }
        bits
    }
}

/// The layout of one particle in a pool.
#[derive(Clone, Debug)]
pub struct Record {
    /// The core fields, then the Custom ones.
    pub columns: Vec<Column>,
    pub lanes: u32,
}

impl Record {
    pub(super) fn new(module: &Module, custom: &[Field]) -> Self {
        let written = written_fields(module);
        let core = CORE_FIELDS.iter().enumerate().map(|(at, field)| {
            let column = Column { name: field.name.to_owned(), ..Column::constant(field.ty, field.initial) };
            (column, field.always_stored || written.contains(&at))
        });
        let custom = custom.iter().map(|field| {
            (Column { name: field.name.clone(), is_custom: true, ..Column::constant(field.ty, &[]) }, true)
        });
        let (mut columns, stored): (Vec<_>, Vec<_>) = core.chain(custom).unzip();

        // Wide fields go first, each into the first lane with room, so none straddles two.
        let mut order: Vec<_> = (0..columns.len()).filter(|&at| stored[at]).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(columns[at].ty.width()));
        let mut used: Vec<usize> = Vec::new();
        for at in order {
            let width = columns[at].ty.width();
            let lane = used.iter().position(|used| used + width <= 4).unwrap_or_else(|| {
                used.push(0);
                used.len() - 1
            });
            columns[at].word = Some(lane * 4 + used[lane]);
            used[lane] += width;
        }
        Self { columns, lanes: used.len() as u32 }
    }

    pub fn column(&self, name: &str, is_custom: bool) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name && column.is_custom == is_custom)
    }

    /// A field of `VfxParticle`.
    pub fn core(&self, name: &str) -> &Column {
        self.column(name, false).unwrap_or_else(|| unreachable!("`{name}` is not a core field"))
    }
}

/// The indices of the fields of `VfxParticle` that any function may write.
fn written_fields(module: &Module) -> BTreeSet<usize> {
    let particle = ir::named_type(module, &ir::composed_name(Some(library::PRELUDE), "VfxParticle"));
    let mut written = BTreeSet::new();
    for (_, function) in module.functions.iter() {
        let is_particle = |pointer| particle.is_some() && pointee(module, function, pointer) == particle;
        let field_behind = |mut pointer: Handle<Expression>| loop {
            match function.expressions[pointer] {
                Expression::AccessIndex { base, index } if is_particle(base) => return Some(index as usize),
                Expression::AccessIndex { base, .. } | Expression::Access { base, .. } => pointer = base,
                _ => return None,
            }
        };
        ir::each_statement(&function.body, &mut |statement| match statement {
            // A particle can only be changed through a pointer, so copies inside other values do not matter.
            Statement::Store { pointer, .. } if is_particle(*pointer) => written.extend(0..CORE_FIELDS.len()),
            Statement::Store { pointer, .. } => written.extend(field_behind(*pointer)),
            Statement::Call { arguments, .. } => written.extend(arguments.iter().filter_map(|&a| field_behind(a))),
            _ => {}
        });
    }
    written
}

/// The type behind a parameter that is a pointer.
fn pointee(module: &Module, function: &Function, pointer: Handle<Expression>) -> Option<Handle<Type>> {
    let Expression::FunctionArgument(index) = function.expressions[pointer] else {
        return None;
    };
    match module.types[function.arguments[index as usize].ty].inner {
        TypeInner::Pointer { base, .. } => Some(base),
        _ => None,
    }
}
