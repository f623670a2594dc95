//! Chooses the graphics API and the adapter. A real GPU comes before a software driver, and Vulkan before DirectX 12.

use wgpu::{Backend, Backends};

use super::connection::{Connection, DeviceLimits, NO_USABLE_GPU, unavailable};
use crate::effect::diagnostic::{Diagnostic, Result};

/// Microsoft's shader compiler DXC, which the Windows release carries beside the executable.
const DXC: &str = "dxcompiler.dll";

/// Creates a surface on the window that an adapter must be able to present to.
pub type CreateSurface<'a> = &'a dyn Fn(&wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;

/// The fastest adapter of one back end.
struct Candidate {
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
}

/// Opens the best device that works, and returns it with its instance. The error says why each back end has failed.
pub(super) fn open_best(
    create_surface: Option<CreateSurface<'_>>,
    limits: DeviceLimits,
) -> Result<(wgpu::Instance, Connection)> {
    let allowed = Backends::from_env().unwrap_or(Backends::PRIMARY) & wgpu::Instance::enabled_backend_features();
    let mut backends = vec![Backend::Metal, Backend::Vulkan, Backend::Dx12, Backend::Gl];
    backends.retain(|backend| allowed.contains((*backend).into()));
    let open = |Candidate { instance, adapter }| {
        let connection = Connection::open(adapter, limits)?;
        // A driver may open a device and then refuse every shader. That is worth finding out if there is another.
        if backends.len() > 1 {
            let shader = || connection.engine_shader("stage/copy.wgsl", &[]);
            connection.catch_errors(|| connection.compute_pipeline(&shader(), "copy_pixel", &[]))?;
        }
        Ok((instance, connection))
    };
    let is_software = |candidate: &Candidate| candidate.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    first_that_opens(&backends, |backend| find_adapter(backend, create_surface), is_software, open)
}

/// Tries the back ends in order, but leaves software drivers until last. A later back end is not even loaded if an
/// earlier one has a GPU that works.
fn first_that_opens<C, T>(
    backends: &[Backend],
    find: impl Fn(Backend) -> Result<C>,
    is_software: impl Fn(&C) -> bool,
    open: impl Fn(C) -> Result<T>,
) -> Result<T> {
    let mut failures = Vec::new();
    let mut try_to_open = |backend, found: Result<C>| {
        found.and_then(&open).map_err(|error| failures.push(describe_failure(backend, &error))).ok()
    };
    let mut software = Vec::new();
    for &backend in backends {
        let found = find(backend);
        if found.as_ref().is_ok_and(&is_software) {
            software.push((backend, found));
        } else if let Some(opened) = try_to_open(backend, found) {
            return Ok(opened);
        }
    }
    software.into_iter().find_map(|(backend, found)| try_to_open(backend, found)).ok_or_else(|| {
        unavailable(match failures.is_empty() {
            true => "`WGPU_BACKEND` names no graphics API of this system".to_owned(),
            false => failures.join("; "),
        })
    })
}

/// Returns the name under which users know a graphics API.
pub fn backend_name(backend: Backend) -> &'static str {
    match backend {
        Backend::Vulkan => "Vulkan",
        Backend::Metal => "Metal",
        Backend::Dx12 => "DirectX 12",
        Backend::Gl => "OpenGL",
        other => other.to_str(),
    }
}

fn describe_failure(backend: Backend, error: &Diagnostic) -> String {
    let cause = error.message.trim_start_matches(NO_USABLE_GPU).split_whitespace().collect::<Vec<_>>().join(" ");
    let failure = format!("{}: {cause}", backend_name(backend));
    log::warn!("{failure}");
    failure
}

fn find_adapter(backend: Backend, create_surface: Option<CreateSurface<'_>>) -> Result<Candidate> {
    // The flags turn off wgpu's validation of indirect arguments, which costs a dispatch for each call. Our own kernels
    // write all those arguments, and keep them in range.
    let defaults = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut descriptor = wgpu::InstanceDescriptor { backends: backend.into(), ..defaults.with_env() };
    if backend == Backend::Dx12 {
        // Left to itself, wgpu falls back on the compiler FXC, which refuses some of our kernels.
        descriptor.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::DynamicDxc { dxc_path: dxc_path()? };
    }
    let instance = wgpu::Instance::new(descriptor);
    // Without a driver no surface can be created either, and the missing driver is the better thing to report.
    let adapter = fastest_adapter(&instance, None)?;
    let Some(create_surface) = create_surface else { return Ok(Candidate { instance, adapter }) };
    let surface = create_surface(&instance).map_err(unavailable)?;
    let adapter = fastest_adapter(&instance, Some(&surface))?;
    Ok(Candidate { instance, adapter })
}

/// Returns the full path of DXC. With a bare name, Windows would also search the current folder, which may be that of
/// a repro from someone else.
fn dxc_path() -> Result<String> {
    let beside_program = std::env::current_exe().map_err(unavailable)?.with_file_name(DXC);
    let path = beside_program.to_str().filter(|_| beside_program.is_file());
    path.map(str::to_owned).ok_or_else(|| unavailable(format_args!("`{}` is missing", beside_program.display())))
}

pub(super) fn fastest_adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).map_err(|error| {
        log::warn!("{error}");
        unavailable(if surface.is_some() { "no driver can show on this display" } else { "no driver was found" })
    })
}

#[test]
fn a_gpu_that_works_comes_first_and_every_failure_is_named() {
    let choose = |vulkan: &'static str, dx12: &'static str| {
        let find = |backend| match if backend == Backend::Vulkan { vulkan } else { dx12 } {
            "none" => Err(unavailable("no driver")),
            driver => Ok((backend, driver)),
        };
        let open = |(backend, driver)| if driver == "broken" { Err(unavailable("it broke")) } else { Ok(backend) };
        first_that_opens(&[Backend::Vulkan, Backend::Dx12], find, |(_, driver)| *driver == "software", open)
            .map_err(|error| error.message.to_string())
    };
    for (vulkan, dx12) in [("gpu", "gpu"), ("software", "software"), ("software", "broken"), ("software", "none")] {
        assert_eq!(choose(vulkan, dx12), Ok(Backend::Vulkan), "{vulkan} and {dx12}");
    }
    for (vulkan, dx12) in [("software", "gpu"), ("broken", "gpu"), ("none", "gpu"), ("broken", "software")] {
        assert_eq!(choose(vulkan, dx12), Ok(Backend::Dx12), "{vulkan} and {dx12}");
    }
    assert_eq!(choose("none", "broken").unwrap_err(), "no usable GPU: Vulkan: no driver; DirectX 12: it broke");
}
