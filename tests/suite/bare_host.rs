//! A bare host for the engine, which has its own device with wgpu's default limits and no optional feature.

use std::sync::LazyLock;

use emberscope::{
    DepthConvention, DrawStyle, EffectId, EffectSource, EffectStatus, Engine, FrameDesc, Lights, PassTargets, Pending,
    Recorder, Settings, TargetFormats, Targets, View,
    glam::{Mat4, Vec3, camera::rh},
    wgpu::{self, TextureFormat, TextureUsages},
};

use crate::fixture::*;

pub const TICK: f64 = 1.0 / 60.0;
pub const SIDE: u32 = 64;
pub const SRGB_STANDARD: TargetFormats =
    TargetFormats::new(TextureFormat::Rgba8UnormSrgb, TextureFormat::Depth24PlusStencil8, DepthConvention::Standard);
pub const FLOAT_REVERSED: TargetFormats =
    TargetFormats::new(TextureFormat::Rgba16Float, TextureFormat::Depth32Float, DepthConvention::Reversed);

pub static DEVICE: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

pub struct Host {
    pub engine: Engine,
    formats: TargetFormats,
    pub view: View,
}

impl Host {
    /// It looks at the origin from (0, 0, 5), as a [`Fixture`] does.
    pub fn new(formats: TargetFormats) -> Self {
        let fov = 45_f32.to_radians();
        let clip_from_view = match formats.depth_convention {
            DepthConvention::Standard => rh::proj::directx::perspective(fov, 1.0, 0.5, 50.0),
            DepthConvention::Reversed => rh::proj::directx::perspective_infinite_reverse(fov, 1.0, 0.1),
        };
        let view = View { view_from_world: Mat4::from_translation(Vec3::Z * -5.0), clip_from_view };
        Self { engine: Engine::new(&DEVICE.0, &DEVICE.1, Settings::new(formats)).unwrap(), formats, view }
    }

    /// Submits what `work` records, and waits for it.
    pub fn record<T>(&mut self, work: impl FnOnce(&mut Engine, &mut Recorder<'_>) -> T) -> T {
        let mut encoder = DEVICE.0.create_command_encoder(&Default::default());
        let mut recorder = self.engine.recorder(&mut encoder);
        let made = work(&mut self.engine, &mut recorder);
        let submission_index = Some(DEVICE.1.submit([encoder.finish()]));
        DEVICE.0.poll(wgpu::PollType::Wait { submission_index, timeout: None }).unwrap();
        made
    }

    pub fn update(&mut self, ticks: u32) {
        let view = self.view;
        self.record(|engine, recorder| engine.update(recorder, TICK * f64::from(ticks), &view)).unwrap();
    }

    pub fn play(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.update(1));
    }

    pub fn loaded(&mut self, source: impl Into<EffectSource>) -> EffectId {
        let effect = self.engine.load(source);
        self.wait_for(effect)
    }

    pub fn wait_for(&mut self, effect: EffectId) -> EffectId {
        eventually("it has loaded", || {
            self.update(0);
            (!matches!(self.engine.status(effect), EffectStatus::Loading)).then_some(effect)
        })
    }

    pub fn state_hash(&mut self) -> String {
        arrived(self.record(|engine, recorder| engine.state_hash(recorder)))
    }

    /// The linear red of each pixel, with a black wall across the plane z = 0 if one is asked for.
    pub fn red(&mut self, has_wall: bool, lights: Lights<'_>) -> Vec<f32> {
        let (formats, view) = (self.formats, self.view);
        let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let texture = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            };
            DEVICE.0.create_texture(&descriptor).create_view(&Default::default())
        };
        let resolved = texture(formats.color, 1, TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING);
        let multisampled =
            (formats.sample_count > 1).then(|| texture(formats.color, formats.sample_count, TextureUsages::empty()));
        let (color, depth) = (
            multisampled.as_ref().unwrap_or(&resolved),
            texture(formats.depth, formats.sample_count, TextureUsages::TEXTURE_BINDING),
        );
        let pixel_bytes = formats.color.block_copy_size(None).unwrap();
        let buffer = DEVICE.0.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (SIDE * SIDE * pixel_bytes).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let wall_depth = (view.clip_from_view * view.view_from_world).project_point3(Vec3::ZERO).z;
        let (sender, mapped) = std::sync::mpsc::channel();
        self.record(|engine, recorder| {
            let depth_load =
                Some(wgpu::LoadOp::Clear(if has_wall { wall_depth } else { formats.depth_convention.far() }));
            let color_load = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
            recorder.render("clear", PassTargets { colors: &[color], color_load, depth: &depth, depth_load }, |_| {});
            let targets = Targets { color, depth: &depth, scratch_depth: None };
            let frame = engine.begin_frame(recorder, FrameDesc { view, targets, lights, style: DrawStyle::Shaded });
            frame.unwrap().draw(recorder).unwrap();
            if multisampled.is_some() {
                let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
                let attachment = wgpu::RenderPassColorAttachment {
                    view: color,
                    depth_slice: None,
                    resolve_target: Some(&resolved),
                    ops,
                };
                recorder.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(attachment)],
                    ..Default::default()
                });
            }
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * pixel_bytes), ..Default::default() };
            recorder.encoder.copy_texture_to_buffer(
                resolved.texture().as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                size,
            );
            recorder
                .encoder
                .map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        });
        mapped.recv().unwrap().unwrap();
        let red = |pixel: &[u8]| match formats.color.is_srgb() {
            true => ((f32::from(pixel[0]) / 255.0 + 0.055) / 1.055).powf(2.4) * f32::from(pixel[0] > 0),
            false => half::f16::from_le_bytes([pixel[0], pixel[1]]).to_f32(),
        };
        buffer.get_mapped_range(..).unwrap().chunks(pixel_bytes as usize).map(red).collect()
    }
}

pub fn arrived<T: Send + 'static>(pending: Pending<T>) -> T {
    eventually("the readback arrives", || pending.try_take()).unwrap()
}

pub fn in_memory(fixture: &Fixture) -> EffectSource {
    let files = fixture.all_files().into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
    EffectSource::Memory { files, entry: "fx.vfx.json".to_owned() }
}
