//! The event loop: feeds the window's events to egui, and draws only when something has changed.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use etcetera::BaseStrategy;
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Window, WindowId},
};

use super::{
    editing::Editing,
    editor::Editor,
    screen::{Screen, unavailable},
    settings::Settings,
    theme,
};
use crate::{
    effect::{
        diagnostic::{Diagnostic, Result, catch_panic},
        source::RandomStream,
    },
    live::{Command, Live},
};

/// The effect that plays when the window is opened without a path.
const WELCOME: &str = "preset:fire";

/// How long the window waits before it asks again for a device that it could not get.
const DEVICE_RETRY_DELAY: Duration = Duration::from_secs(1);

/// Opens the window on `path`, and returns when it is closed.
pub fn run(path: Option<PathBuf>, root: Option<PathBuf>, random: Option<RandomStream>) -> Result<()> {
    #[cfg(windows)]
    super::system::windows::close_own_console();
    // Winit panics if a library of the desktop is missing.
    catch_panic("running the window", || run_event_loop(path, root, random))?
}

fn run_event_loop(path: Option<PathBuf>, root: Option<PathBuf>, random: Option<RandomStream>) -> Result<()> {
    let mut builder = EventLoop::with_user_event();
    // The default menu's Quit takes Cmd+Q, and would end the process without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(unavailable)?;
    #[cfg(target_os = "macos")]
    {
        let proxy = event_loop.create_proxy();
        super::system::macos::accept_files_from_finder(move || _ = proxy.send_event(Duration::ZERO));
    }
    let startup_commands =
        vec![Command::Random(random), Command::Open { path: path.unwrap_or_else(|| WELCOME.into()), root }];
    let mut app = App { startup_commands, proxy: event_loop.create_proxy(), open: None, failure: None };
    event_loop.run_app(&mut app).map_err(unavailable)?;
    app.failure.map_or(Ok(()), Err)
}

struct App {
    startup_commands: Vec<Command>,
    /// Wakes the event loop. Each event is the delay after which to redraw.
    proxy: EventLoopProxy<Duration>,
    open: Option<OpenWindow>,
    failure: Option<Diagnostic>,
}

struct OpenWindow {
    proxy: EventLoopProxy<Duration>,
    live: Live,
    editor: Editor,
    screen: Screen,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    is_covered: bool,
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, proxy: EventLoopProxy<Duration>) -> Result<Self> {
        let settings = Settings::load();
        let icon = image::load_from_memory(include_bytes!("../../assets/desktop/emberscope.png"))
            .expect("it is a PNG")
            .into_rgba8();
        let attributes = Window::default_attributes()
            .with_window_icon(winit::window::Icon::from_rgba(icon.to_vec(), icon.width(), icon.height()).ok())
            .with_title("Emberscope")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_inner_size(LogicalSize::<f32>::from(settings.window_size))
            .with_min_inner_size(LogicalSize::new(480, 320));
        // The desktop entry is found by this name, on Wayland too.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "emberscope", "emberscope");
        let window = Arc::new(event_loop.create_window(attributes).map_err(unavailable)?);
        let screen = Screen::new(&window)?;
        crate::device::warn_if_software(&screen.gpu);

        let context = egui::Context::default();
        theme::install(&context);
        let waker = proxy.clone();
        context.set_request_repaint_callback(move |request| _ = waker.send_event(request.delay));
        let journals = etcetera::choose_base_strategy().map(|folders| folders.data_dir().join("emberscope/unsaved"));
        let editing = journals.map(Editing::with_journal).unwrap_or_default();
        let largest = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let mut editor = Editor::new(settings, editing, &screen.gpu.adapter.get_info());
        editor.set_dialog_parent(&window);
        Ok(Self {
            proxy: proxy.clone(),
            live: Live::start(screen.gpu.clone(), move || _ = proxy.send_event(Duration::ZERO)),
            editor,
            input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                &window,
                Some(window.scale_factor() as f32),
                None,
                Some(largest),
            ),
            screen,
            window,
            title: String::new(),
            is_covered: false,
        })
    }

    fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_covered || size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true)
    }

    fn draw(&mut self) -> Result<()> {
        #[cfg(target_os = "macos")]
        super::system::macos::take_files_from_finder().into_iter().for_each(|path| self.editor.drop_file(path));
        if self.is_hidden() {
            self.editor.set_viewport_size(None);
        } else if let Err(error) = self.screen.renew_if_lost() {
            // A driver takes some seconds to come back from a reset, so keep the edits and try again later.
            log::warn!("{}", error.message);
            self.proxy.send_event(DEVICE_RETRY_DELAY).ok();
        } else {
            // The events are taken first, so that the status is at least as new as they are.
            self.live.take_events().into_iter().for_each(|event| self.editor.handle_event(event));
            let status = self.live.status();
            let textures = self.screen.viewport_textures(&status);
            let context = self.input.egui_ctx().clone();
            let mut output =
                context.run_ui(self.input.take_egui_input(&self.window), |ui| self.editor.ui(ui, &status, textures));
            self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
            self.screen.paint(&context, output)?;

            let title = super::bars::window_title(&status, self.editor.editing.is_edited());
            if title != self.title {
                self.window.set_title(&title);
                self.title = title;
            }
        }
        self.editor.take_commands().into_iter().for_each(|command| self.live.send(command));
        Ok(())
    }
}

impl App {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Diagnostic) {
        self.failure = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler<Duration> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match OpenWindow::new(event_loop, self.proxy.clone()) {
                Ok(open) => {
                    self.startup_commands.drain(..).for_each(|command| open.live.send(command));
                    self.open = Some(open);
                }
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &self.open) {
            event_loop.set_control_flow(ControlFlow::Wait);
            open.window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, delay: Duration) {
        match (Instant::now().checked_add(delay), event_loop.control_flow()) {
            _ if delay.is_zero() => {
                if let Some(open) = &self.open {
                    open.window.request_redraw();
                }
            }
            (Some(due), ControlFlow::WaitUntil(sooner)) if sooner < due => {}
            (Some(due), _) => event_loop.set_control_flow(ControlFlow::WaitUntil(due)),
            (None, _) => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match &event {
            WindowEvent::RedrawRequested => {
                return match open.draw() {
                    Ok(()) if open.editor.wants_to_quit => event_loop.exit(),
                    Ok(()) => {}
                    Err(error) => self.fail(event_loop, error),
                };
            }
            WindowEvent::CloseRequested if open.editor.editing.is_edited() => {
                open.editor.request_quit();
                open.window.set_minimized(false);
                open.window.request_redraw();
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::DroppedFile(path) => open.editor.drop_file(path.clone()),
            WindowEvent::Occluded(is_covered) => open.is_covered = *is_covered,
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                open.editor.settings.window_size = size.to_logical::<f32>(open.window.scale_factor()).into();
            }
            _ => {}
        }
        if open.input.on_window_event(&open.window, &event).repaint {
            open.window.request_redraw();
        }
        // Some systems send a hidden window no redraw, and the clock must stop all the same.
        if matches!(event, WindowEvent::Occluded(_) | WindowEvent::Resized(_)) && open.is_hidden() {
            _ = open.draw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The window and its clipboard must be dropped while the event loop still exists.
        if let Some(mut open) = self.open.take() {
            open.editor.settings.save();
        }
    }
}
