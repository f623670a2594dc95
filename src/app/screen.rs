//! Paints egui's output to the window's surface, and replaces the surface when it is lost.

use std::{collections::HashMap, sync::Arc};

use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use super::{panels::ViewportTextures, theme};
use crate::{
    device::Device,
    effect::diagnostic::{Code, Diagnostic, Result, catch_panic},
    live::{COMPARED_RATES, Status},
    session::Picture,
};

pub(super) fn unavailable(cause: impl std::fmt::Display) -> Diagnostic {
    let needs = if cfg!(any(windows, target_os = "macos")) {
        "while you are logged in to the desktop"
    } else {
        "on a desktop, with libxcursor1, libxi6 and libxkbcommon-x11-0 installed, or libwayland-client0 for Wayland"
    };
    let hint = format!("run it {needs}; `emberscope render` needs no display");
    // Winit's messages start with a location in its own source code, which is of no use to the user.
    let cause = cause.to_string();
    let cause = cause.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*cause, |(_, rest)| rest);
    Diagnostic::new(Code::WindowUnavailable, format!("no window can be opened: {cause}"), "a display", hint)
}

/// A picture of the session that is registered with egui's renderer.
struct RegisteredPicture {
    id: egui::TextureId,
    view: wgpu::TextureView,
}

#[derive(Clone, Copy)]
enum PictureSlot {
    Live,
    Pinned,
    /// The picture at the compared tick rate with this index.
    TickRate(usize),
}

pub struct Screen {
    pub gpu: Device,
    window: Arc<Window>,
    /// This is `None` after the surface is lost, until the next frame creates another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    renderer: egui_wgpu::Renderer,
    /// Copies of the panels' images, to upload again after a device loss. egui keeps the font atlas itself.
    images: HashMap<egui::TextureId, egui::epaint::ImageDelta>,
    /// True once this renderer has been given the font atlas and `images`.
    has_textures: bool,
    live_picture: Option<RegisteredPicture>,
    pinned_picture: Option<RegisteredPicture>,
    tick_rate_pictures: [Option<RegisteredPicture>; COMPARED_RATES.len()],
}

impl Screen {
    pub fn new(window: &Arc<Window>) -> Result<Self> {
        Self::on(Device::for_window(&|instance| instance.create_surface(Arc::clone(window)))?, window)
    }

    fn on(gpu: Device, window: &Arc<Window>) -> Result<Self> {
        let surface = gpu.instance().create_surface(Arc::clone(window)).map_err(unavailable)?;
        let format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
            .map_err(unavailable)?;
        let default = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(|| unavailable("the GPU cannot show on this display"))?;
        Ok(Self {
            renderer: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            configuration: wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..default },
            gpu,
            window: Arc::clone(window),
            surface: Some(surface),
            is_configured: false,
            images: HashMap::new(),
            has_textures: false,
            live_picture: None,
            pinned_picture: None,
            tick_rate_pictures: Default::default(),
        })
    }

    /// If the device is lost, rebuilds the screen on the one that the device's owner provides. This is the only place
    /// where the window changes device.
    pub fn renew_if_lost(&mut self) -> Result<()> {
        if self.gpu.is_known_lost() {
            // A window can have only one surface at a time, so the old one is dropped first.
            self.surface = None;
            let renewed = Self::on(self.gpu.renewed()?, &self.window)?;
            *self = Self { images: std::mem::take(&mut self.images), ..renewed };
        }
        Ok(())
    }

    /// Registers the pictures in `status` with egui's renderer.
    pub fn viewport_textures(&mut self, status: &Status) -> ViewportTextures {
        let live = status.playback.as_ref().and_then(|playback| playback.picture.as_ref());
        let pinned = status.comparison.as_ref().and_then(|comparison| comparison.picture.as_ref());
        ViewportTextures {
            live: live.and_then(|picture| self.register(PictureSlot::Live, picture)),
            pinned: pinned.and_then(|picture| self.register(PictureSlot::Pinned, picture)),
            tick_rates: std::array::from_fn(|index| {
                self.register(PictureSlot::TickRate(index), &status.tick_rates.as_ref()?.get(index)?.picture)
            }),
        }
    }

    /// Returns the id under which egui draws `picture`, or `None` if the picture is on a lost device.
    fn register(&mut self, slot: PictureSlot, picture: &Picture) -> Option<egui::TextureId> {
        let (device, filter, view) = (&self.gpu.device, wgpu::FilterMode::Linear, &picture.finished);
        if !picture.gpu.is_same_device(&self.gpu) {
            return None;
        }
        let slot = match slot {
            PictureSlot::Live => &mut self.live_picture,
            PictureSlot::Pinned => &mut self.pinned_picture,
            PictureSlot::TickRate(index) => &mut self.tick_rate_pictures[index],
        };
        let registered = slot.get_or_insert_with(|| RegisteredPicture {
            id: self.renderer.register_native_texture(device, view, filter),
            view: view.clone(),
        });
        if registered.view != *view {
            self.renderer.update_egui_texture_from_wgpu_texture(device, view, filter, registered.id);
            registered.view = view.clone();
        }
        Some(registered.id)
    }

    /// Returns the next texture to draw to, or `None` to skip this frame. A redraw is requested if that would help.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.gpu.instance().create_surface(Arc::clone(&self.window)).map_err(unavailable)?),
        };
        let (size, largest) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let (width, height) = (size.width.clamp(1, largest), size.height.clamp(1, largest));
        if !self.is_configured || (width, height) != (self.configuration.width, self.configuration.height) {
            self.configuration.width = width;
            self.configuration.height = height;
            // This fails if the window is resized meanwhile, and the next frame then tries again.
            self.is_configured = self.gpu.catch_errors(|| self.gpu.configure(surface, &self.configuration)).is_ok();
        }
        match self.is_configured.then(|| surface.get_current_texture()) {
            Some(Acquired::Success(texture)) => return Ok(Some(texture)),
            Some(Acquired::Suboptimal(texture)) => {
                self.is_configured = false;
                return Ok(Some(texture));
            }
            Some(Acquired::Occluded) => return Ok(None),
            Some(Acquired::Timeout) => {}
            Some(Acquired::Outdated) => self.is_configured = false,
            Some(Acquired::Lost | Acquired::Validation) | None => {
                self.surface = None;
                self.is_configured = false;
            }
        }
        self.window.request_redraw();
        Ok(None)
    }

    /// Paints one frame. If the device is lost meanwhile, the frame is dropped and a redraw is requested.
    pub fn paint(&mut self, context: &egui::Context, output: egui::FullOutput) -> Result<()> {
        // egui's renderer panics when it cannot get a buffer.
        match catch_panic("drawing the window", || self.try_to_paint(context, output)).flatten() {
            Ok(()) if !self.gpu.is_known_lost() => {}
            _ if self.gpu.is_lost() => self.window.request_redraw(),
            done => return done,
        }
        // A GPU error in one frame of the panels is only logged, because it is no reason to close the window.
        if let Err(refused) = self.gpu.check() {
            log::warn!("{}", refused.message);
        }
        Ok(())
    }

    fn try_to_paint(&mut self, context: &egui::Context, mut output: egui::FullOutput) -> Result<()> {
        let gpu = self.gpu.clone();
        let mut changes = std::mem::take(&mut output.textures_delta.set);
        let freed = std::mem::take(&mut output.textures_delta.free);
        for (id, deltas) in changes.iter().filter(|(id, _)| **id != egui::TextureId::default()) {
            self.images.extend(deltas.last().map(|whole| (*id, whole.clone())));
        }
        if !std::mem::replace(&mut self.has_textures, true) {
            changes.extend(self.images.iter().map(|(id, whole)| (*id, std::iter::once(whole.clone()).collect())));
            let atlas =
                egui::epaint::ImageDelta::full(context.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
            changes.insert(egui::TextureId::default(), std::iter::once(atlas).collect());
        }
        self.images.retain(|id, _| !freed.contains(id));
        for (id, deltas) in changes {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        if let Some(frame) = self.acquire()? {
            let meshes = context.tessellate(output.shapes, output.pixels_per_point);
            let size_in_pixels = [self.configuration.width, self.configuration.height];
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let uploads = self.renderer.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &meshes, &screen);
            let [r, g, b, a] = match self.configuration.format.is_srgb() {
                true => egui::Rgba::from(theme::PANEL).to_array(),
                false => theme::PANEL.to_normalized_gamma_f32(),
            }
            .map(f64::from);
            let ops =
                wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store };
            let view = &frame.texture.create_view(&Default::default());
            let target = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("window"),
                color_attachments: &[Some(target)],
                ..Default::default()
            };
            self.renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &meshes, &screen);
            gpu.submit(uploads.into_iter().chain([encoder.finish()]));
            self.window.pre_present_notify();
            gpu.queue.present(frame);
        }
        freed.iter().for_each(|id| self.renderer.free_texture(id));
        Ok(())
    }
}
