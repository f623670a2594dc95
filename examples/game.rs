//! A tiny game with its own window, device and scene, and Emberscope's particles in it.
//!
//! ```sh
//! cargo run --release --no-default-features --features hot-reload,repro --example game [EFFECT]
//! ```
//!
//! A click fires the effect on the ground, saving one of its files reloads it, and F9 captures a repro.
//! EFFECT is the path of an effect, or a name such as `preset:explosion`. By default it is `sparks.vfx.json` beside this file.

use std::{error::Error, path::PathBuf, sync::Arc, time::Instant};

use emberscope::{
    DepthConvention, DrawStyle, EffectId, Engine, FrameDesc, Lights, Pending, Settings, Spawn, TargetFormats, Targets,
    View,
    glam::{Vec2, Vec3, camera::rh},
    wgpu,
};
use winit::{
    application::ApplicationHandler,
    event::{ElementState, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::NamedKey,
    window::{Window, WindowId},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const DEFAULT_EFFECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sparks.vfx.json");
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;
const EYE: Vec3 = Vec3::new(0.0, 5.0, 11.0);

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: Option<wgpu::TextureView>,
    scene: wgpu::RenderPipeline,
    engine: Engine,
    effect: EffectId,
    cursor: Vec2,
    last_frame: Instant,
    wants_repro: bool,
    repro: Option<Pending<PathBuf>>,
}

impl Game {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("Click to fire"))?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut configuration = surface.get_default_config(&adapter, 1, 1).ok_or("the GPU cannot show this window")?;
        let color = configuration.format.add_srgb_suffix();
        configuration.view_formats.push(color);
        // Distortions read the picture that they bend.
        configuration.usage |= surface.get_capabilities(&adapter).usages & wgpu::TextureUsages::TEXTURE_BINDING;

        let formats = TargetFormats::new(color, DEPTH, DepthConvention::Standard);
        let mut engine = Engine::new(&device, &queue, Settings::new(formats))?;
        engine.enable_hot_reload();
        let effect = engine.load(std::env::args().nth(1).unwrap_or(DEFAULT_EFFECT.to_owned()));

        Ok(Self {
            scene: scene_pipeline(&device, color),
            window,
            surface,
            configuration,
            device,
            queue,
            depth: None,
            engine,
            effect,
            cursor: Vec2::ZERO,
            last_frame: Instant::now(),
            wants_repro: false,
            repro: None,
        })
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.configuration.width as f32, self.configuration.height as f32)
    }

    fn view(&self) -> View {
        View {
            view_from_world: rh::view::look_at_mat4(EYE, Vec3::Y, Vec3::Y),
            clip_from_view: rh::proj::directx::perspective(0.8, self.size().x / self.size().y, 0.1, 200.0),
        }
    }

    /// Starts a player where the cursor meets the ground. It despawns by itself when it has played out.
    fn fire(&mut self) -> Result {
        let (view, pointed) = (self.view(), (self.cursor / self.size() - 0.5) * Vec2::new(2.0, -2.0));
        let ray = (view.clip_from_view * view.view_from_world).inverse().project_point3(pointed.extend(0.5)) - EYE;
        if ray.y < 0.0 {
            self.engine.spawn(self.effect, Spawn::at(EYE - ray * EYE.y / ray.y))?;
        }
        Ok(())
    }

    /// Fits the surface and the depth buffer to the window, and returns the depth buffer.
    fn fit_targets(&mut self) -> wgpu::TextureView {
        let (width, height) = (self.window.inner_size().width.max(1), self.window.inner_size().height.max(1));
        self.depth.take_if(|_| (width, height) != (self.configuration.width, self.configuration.height));
        let resized = || {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.device, &self.configuration);
            let descriptor = wgpu::TextureDescriptor {
                label: Some("depth"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: DEPTH,
                // Sprites read it to fade softly where they meet the scene.
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            self.device.create_texture(&descriptor).create_view(&Default::default())
        };
        self.depth.get_or_insert_with(resized).clone()
    }

    fn frame(&mut self) -> Result {
        self.window.request_redraw();
        let depth = self.fit_targets();
        let wgpu::CurrentSurfaceTexture::Success(surface_texture) = self.surface.get_current_texture() else {
            self.depth = None;
            return Ok(());
        };
        let format = Some(self.configuration.format.add_srgb_suffix());
        let color = surface_texture.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        let (view, seconds) = (self.view(), std::mem::replace(&mut self.last_frame, Instant::now()).elapsed());

        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.draw_scene(&mut encoder, &color, &depth, &view);

        let mut recorder = self.engine.recorder(&mut encoder);
        self.engine.update(&mut recorder, seconds.as_secs_f64(), &view)?;
        let targets = Targets { color: &color, depth: &depth, scratch_depth: None };
        let desc = FrameDesc { view, targets, lights: Lights::default(), style: DrawStyle::Shaded };
        self.engine.begin_frame(&mut recorder, desc)?.draw(&mut recorder)?;
        let capture =
            std::mem::take(&mut self.wants_repro).then(|| self.engine.capture_repro(&mut recorder, "repros", ""));

        self.queue.submit([encoder.finish()]);
        self.queue.present(surface_texture);

        self.engine.take_problems().iter().for_each(|problem| eprintln!("{problem}"));
        self.repro = capture.transpose()?.or(self.repro.take());
        if let Some(path) = self.repro.as_ref().and_then(Pending::try_take) {
            println!("captured {}", path?.display());
        }
        Ok(())
    }

    fn draw_scene(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
        view: &View,
    ) {
        let camera = wgpu::util::BufferInitDescriptor {
            label: Some("camera"),
            contents: &(view.clip_from_view * view.view_from_world).to_cols_array().map(f32::to_ne_bytes).concat(),
            usage: wgpu::BufferUsages::VERTEX,
        };
        let camera = wgpu::util::DeviceExt::create_buffer_init(&self.device, &camera);
        let (store, sky) = (wgpu::StoreOp::Store, wgpu::Color { r: 0.02, g: 0.035, b: 0.07, a: 1.0 });
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(sky), store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.scene);
        pass.set_vertex_buffer(0, camera.slice(..));
        pass.draw(0..12, 0..1);
    }
}

/// Draws the ground and a wall. The camera's matrix comes in as the attributes of its one instance.
fn scene_pipeline(device: &wgpu::Device, color: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("game.wgsl"));
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4];
    let buffers =
        &[Some(wgpu::VertexBufferLayout { array_stride: 64, step_mode: wgpu::VertexStepMode::Instance, attributes })];
    let targets = &[Some(color.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("scene"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

struct App(Option<Game>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Game::new(event_loop).expect("a window and a GPU are available"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.0 else { return };
        let report = |result: Result| result.unwrap_or_else(|error| eprintln!("{error}"));
        match event {
            WindowEvent::RedrawRequested => report(game.frame()),
            WindowEvent::CursorMoved { position, .. } => game.cursor = Vec2::new(position.x as f32, position.y as f32),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => report(game.fire()),
            WindowEvent::KeyboardInput { event, .. } => {
                game.wants_repro |= event.state.is_pressed() && event.logical_key == NamedKey::F9
            }
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
