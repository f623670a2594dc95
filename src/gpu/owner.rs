//! The one owner of the device: it opens the first, replaces one that is lost, and decides whether
//! an effect may run again after a loss.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::device::{Connection, DeviceLimits, Gpu, unavailable};
use crate::diagnostic::Outcome;

/// An effect that is too heavy resets the driver every time it runs, and Windows stops the whole
/// machine after a few resets in a row. So only this many losses within [`RETRY_WINDOW`] are retried unasked.
const AUTOMATIC_RETRIES: usize = 2;
const RETRY_WINDOW: Duration = Duration::from_secs(60);

/// Every [`Gpu`] refers to its owner, and the owner keeps only the newest device alive.
pub(super) struct DeviceOwner {
    instance: wgpu::Instance,
    limits: DeviceLimits,
    state: Mutex<State>,
}

struct State {
    newest: Connection,
    losses: RecentLosses,
    /// Nothing may simulate or draw an effect until the user asks for another try.
    is_halted: bool,
}

#[derive(Default)]
struct RecentLosses(VecDeque<Instant>);

impl RecentLosses {
    /// Counts a loss, and says whether it may be retried unasked.
    fn add(&mut self, now: Instant) -> bool {
        self.0.retain(|earlier| now.duration_since(*earlier) < RETRY_WINDOW);
        self.0.push_back(now);
        self.0.len() <= AUTOMATIC_RETRIES
    }
}

fn fastest_adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Outcome<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).map_err(unavailable)
}

impl DeviceOwner {
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>, limits: DeviceLimits) -> Outcome<Gpu> {
        let first = Connection::open(fastest_adapter(instance, surface)?, limits)?;
        let state = State { newest: first.clone(), losses: RecentLosses::default(), is_halted: false };
        Ok(Gpu::new(first, Arc::new(Self { instance: instance.clone(), limits, state: Mutex::new(state) })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gpu {
    /// The device that works now: the same for every caller, and on the same adapter if that is still there.
    pub fn renewed(&self) -> Outcome<Self> {
        let (owner, mut state) = (&self.owner, self.owner.state());
        if state.newest.is_known_lost() {
            let info = state.newest.adapter.get_info();
            let adapters = pollster::block_on(owner.instance.enumerate_adapters(info.backend.into()));
            let same = adapters.into_iter().find(|adapter| adapter.get_info() == info);
            let adapter = same.map_or_else(|| fastest_adapter(&owner.instance, None), Ok)?;
            state.newest = Connection::open(adapter, owner.limits)?;
            state.is_halted |= !state.losses.add(Instant::now());
        }
        Ok(Self::new(state.newest.clone(), Arc::clone(owner)))
    }

    /// Whether devices have been lost so often that effects must wait for [`Gpu::allow_retry`].
    /// The window still gets a device, so that it can say so.
    pub fn is_halted(&self) -> bool {
        self.owner.state().is_halted
    }

    /// Lets effects run again, because the user has asked for that.
    pub fn allow_retry(&self) {
        // A loss that has not been counted yet must not use up this try. If no device opens, the try itself says so.
        _ = self.renewed();
        self.owner.state().is_halted = false;
    }
}

#[test]
fn at_most_two_losses_in_any_minute_are_retried_unasked() {
    let (start, mut losses) = (Instant::now(), RecentLosses::default());
    let retried = [0, 10, 59, 65, 200, 210, 265].map(|seconds| losses.add(start + Duration::from_secs(seconds)));
    assert_eq!(retried, [true, true, false, false, true, true, true]);
}
