//! The bind groups through which a tick kernel reads the event queues, its program's numbers and its data interfaces.

use std::{collections::HashMap, sync::Arc};

use wgpu::{BindingResource, BufferUsages};

use super::{
    bodies::BodyTextures,
    force_fields,
    kernels::{Kernels, TickKernel, interface_binding},
};
use crate::{
    effect::{
        cook::{Bits, CookedEmitter, DataInterface, LITERALS_BINDING},
        source::StructuredInput,
    },
    engine::runtime::Intent,
};

/// Identifies what a bind group holds. Intents share a dispatch only if they have the same key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct InputKey {
    /// The address of the structured input, because `arrayLength` needs each input in a binding of its own.
    structured_input: usize,
    bodies: BodyTextures,
}

/// A bind group, with the input that keeps its key from being given to another one.
struct CachedGroup {
    group: wgpu::BindGroup,
    _input: StructuredInput,
}

/// The bind groups of one emitter. There is only one, unless its players have structured input or emit from
/// different surfaces.
pub(super) struct ProgramGroups {
    layout: wgpu::BindGroupLayout,
    interfaces: Vec<DataInterface>,
    queues: wgpu::Buffer,
    numbers: wgpu::Buffer,
    force_fields: Option<wgpu::Buffer>,
    /// The groups that the ticks now being recorded have used, and those that the previous ticks used.
    current: HashMap<InputKey, CachedGroup>,
    previous: HashMap<InputKey, CachedGroup>,
}

impl ProgramGroups {
    pub fn new(kernels: &Kernels, emitter: &CookedEmitter, kernel: &TickKernel, queues: &wgpu::Buffer) -> Self {
        let (gpu, program) = (&kernels.gpu, &emitter.program);
        Self {
            layout: kernel.layout.clone(),
            interfaces: program.interfaces.clone(),
            queues: queues.clone(),
            numbers: gpu.buffer_with_data("numbers", &*program.numbers, BufferUsages::UNIFORM),
            force_fields: program.uses(DataInterface::ForceFields).then(|| force_fields::upload(gpu, emitter)),
            current: HashMap::new(),
            previous: HashMap::new(),
        }
    }

    pub fn key(&self, intent: &Intent, bodies: BodyTextures) -> InputKey {
        let is_read = !intent.structured_input.is_empty() && self.interfaces.contains(&DataInterface::StructuredInput);
        InputKey { structured_input: if is_read { intent.structured_input.as_ptr().addr() } else { 0 }, bodies }
    }

    /// Returns the bind group for an intent, and uploads its structured input if that is new.
    pub fn group_for(&mut self, kernels: &Kernels, intent: &Intent, key: &InputKey) -> wgpu::BindGroup {
        if !self.current.contains_key(key) {
            let cached = self
                .previous
                .remove(key)
                .unwrap_or_else(|| self.create(kernels, &intent.structured_input, &key.bodies));
            self.current.insert(key.clone(), cached);
        }
        self.current[key].group.clone()
    }

    /// Frees the groups that the ticks just recorded did not need, unless they needed none at all.
    pub fn free_unused(&mut self) {
        if !self.current.is_empty() {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.clear();
        }
    }

    fn create(&self, kernels: &Kernels, input: &StructuredInput, bodies: &BodyTextures) -> CachedGroup {
        let rows = self.interfaces.contains(&DataInterface::StructuredInput).then(|| {
            let mut rows: Vec<_> = input.iter().map(|row| row.bits()).collect();
            rows.resize(rows.len().max(1), Bits::default());
            kernels.gpu.buffer_with_data("structured input", &rows, BufferUsages::STORAGE)
        });
        let interfaces = self.interfaces.iter().filter_map(|&interface| {
            let (binding, _) = interface_binding(interface)?;
            let resource = match interface {
                DataInterface::SceneDepth => BindingResource::TextureView(kernels.scene_depth()),
                DataInterface::Noise => BindingResource::TextureView(kernels.noise()),
                DataInterface::ForceFields => self.force_fields.as_ref()?.as_entire_binding(),
                DataInterface::StructuredInput => rows.as_ref()?.as_entire_binding(),
                _ => unreachable!("`{interface}` has no binding"),
            };
            Some((binding, resource))
        });
        let always = [(0, self.queues.as_entire_binding()), (LITERALS_BINDING, self.numbers.as_entire_binding())];
        let bodies = bodies.0.iter().map(|(binding, view)| (*binding, BindingResource::TextureView(view)));
        let group = kernels.gpu.sparse_bind_group(&self.layout, always.into_iter().chain(interfaces).chain(bodies));
        CachedGroup { group, _input: Arc::clone(input) }
    }
}
