//! Computes the memory layout of a particle: which fields are stored on the GPU, and at which offsets.
//!
//! A stored particle is a few lanes, each a `vec4` of 32-bit words. A field that no hook writes takes no memory.

use std::collections::BTreeSet;

use naga::{Expression, Function, Handle, Module, Statement, Type, TypeInner};

use super::{Bits, ValueType, ir, library, structs::Field};

/// A field of `VfxParticle`.
pub struct CoreField {
    pub name: &'static str,
    pub ty: ValueType,
    /// The field's value before `vfx_spawn` runs.
    pub initial: &'static [f64],
    /// Whether the field is stored even if no hook writes it, because the engine writes it or reads it on every
    /// tick.
    always_stored: bool,
}

impl CoreField {
    const fn always_stored(name: &'static str, ty: ValueType, initial: &'static [f64]) -> Self {
        Self { name, ty, initial, always_stored: true }
    }

    const fn stored_if_written(name: &'static str, ty: ValueType, initial: &'static [f64]) -> Self {
        Self { name, ty, initial, always_stored: false }
    }
}

/// The fields of `VfxParticle`, in the order in which the prelude declares them.
pub const CORE_FIELDS: [CoreField; 13] = [
    CoreField::always_stored("position", ValueType::Vec3, &[0.0; 3]),
    CoreField::always_stored("age", ValueType::F32, &[0.0]),
    CoreField::stored_if_written("velocity", ValueType::Vec3, &[0.0; 3]),
    CoreField::stored_if_written("lifetime", ValueType::F32, &[1.0]),
    CoreField::stored_if_written("color", ValueType::Vec4, &[1.0; 4]),
    CoreField::stored_if_written("sprite_size", ValueType::Vec2, &[1.0; 2]),
    CoreField::stored_if_written("sprite_rotation", ValueType::F32, &[0.0]),
    CoreField::stored_if_written("sub_image", ValueType::F32, &[0.0]),
    CoreField::stored_if_written("mesh_orientation", ValueType::Vec4, &[0.0, 0.0, 0.0, 1.0]),
    CoreField::stored_if_written("mesh_scale", ValueType::Vec3, &[1.0; 3]),
    CoreField::always_stored("material_random", ValueType::F32, &[0.0]),
    CoreField::always_stored("id", ValueType::U32, &[0.0]),
    CoreField::stored_if_written("alive", ValueType::U32, &[1.0]),
];

/// One particle field, and where its value is found in a stored particle.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub is_custom: bool,
    pub ty: ValueType,
    /// The offset of the field in 32-bit words, or `None` if the field is not stored and always has its initial
    /// value.
    pub word_offset: Option<usize>,
    pub initial: Bits,
}

impl Column {
    /// Creates a column that has the same value for every particle.
    pub fn constant(ty: ValueType, numbers: &[f64]) -> Self {
        let initial = ty.encode(numbers).unwrap_or_default();
        Self { name: String::new(), is_custom: false, ty, word_offset: None, initial }
    }

    /// The field's name in tables and messages.
    pub fn title(&self) -> String {
        format!("{}{}", if self.is_custom { "custom." } else { "" }, self.name)
    }

    /// The name of one component of the field in tables and messages, such as `position.x`.
    pub fn component_title(&self, index: usize) -> String {
        self.title() + if self.ty.width() == 1 { "" } else { [".x", ".y", ".z", ".w"][index] }
    }

    /// Whether NaN or infinity in this field is a fault. An infinite lifetime is allowed.
    pub fn must_be_finite(&self) -> bool {
        self.word_offset.is_some() && !matches!(self.ty, ValueType::I32 | ValueType::U32) && self.title() != "lifetime"
    }

    /// Reads the field's value from the words of one stored particle.
    pub fn read(&self, particle_words: &[u32]) -> Bits {
        let mut bits = self.initial;
        if let Some(word) = self.word_offset {
            bits[..self.ty.width()].copy_from_slice(&particle_words[word..word + self.ty.width()]);
        }
        bits
    }
}

/// The layout of one particle in a pool.
#[derive(Clone, Debug)]
pub struct ParticleLayout {
    /// The fields of `VfxParticle`, followed by those of `VfxCustom`.
    pub columns: Vec<Column>,
    /// The size of one particle, in lanes of four words.
    pub lanes: u32,
    /// Whether the author's code may write `age`, which otherwise only the engine advances.
    pub writes_age: bool,
}

impl ParticleLayout {
    /// `also_written` names the fields that the engine's code writes for this program.
    pub(super) fn new(module: &Module, custom: &[Field], also_written: &[&str]) -> Self {
        let mut written = written_fields(module);
        written.extend((0..CORE_FIELDS.len()).filter(|&index| also_written.contains(&CORE_FIELDS[index].name)));
        let core = CORE_FIELDS.iter().enumerate().map(|(index, field)| {
            let column = Column { name: field.name.to_owned(), ..Column::constant(field.ty, field.initial) };
            (column, field.always_stored || written.contains(&index))
        });
        let custom = custom.iter().map(|field| {
            (Column { name: field.name.clone(), is_custom: true, ..Column::constant(field.ty, &[]) }, true)
        });
        let (mut columns, stored): (Vec<_>, Vec<_>) = core.chain(custom).unzip();

        // Wide fields are packed first, each into the first lane with room, so that no field straddles two lanes.
        let mut order: Vec<_> = (0..columns.len()).filter(|&index| stored[index]).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(columns[index].ty.width()));
        let mut used: Vec<usize> = Vec::new();
        for index in order {
            let width = columns[index].ty.width();
            let lane = used.iter().position(|used| used + width <= 4).unwrap_or_else(|| {
                used.push(0);
                used.len() - 1
            });
            columns[index].word_offset = Some(lane * 4 + used[lane]);
            used[lane] += width;
        }
        let writes_age = written.iter().any(|&index| CORE_FIELDS[index].name == "age");
        Self { columns, lanes: used.len() as u32, writes_age }
    }

    pub fn column(&self, name: &str, is_custom: bool) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name && column.is_custom == is_custom)
    }

    /// Returns the column of a field of `VfxParticle`, which must exist.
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
        ir::visit_statements(&function.body, &mut |statement| match statement {
            // A particle can only be changed through a pointer, so copies inside other values do not matter.
            Statement::Store { pointer, .. } if is_particle(*pointer) => written.extend(0..CORE_FIELDS.len()),
            Statement::Store { pointer, .. } => written.extend(field_behind(*pointer)),
            Statement::Call { arguments, .. } => {
                written.extend(arguments.iter().filter_map(|&argument| field_behind(argument)))
            }
            _ => {}
        });
    }
    written
}

/// Returns the type that `pointer` points to, if it is a pointer parameter of the function.
fn pointee(module: &Module, function: &Function, pointer: Handle<Expression>) -> Option<Handle<Type>> {
    let Expression::FunctionArgument(index) = function.expressions[pointer] else {
        return None;
    };
    match module.types[function.arguments[index as usize].ty].inner {
        TypeInner::Pointer { base, .. } => Some(base),
        _ => None,
    }
}
