//! Handles device loss: opens the first device, replaces a lost one, and decides whether effects may run again after a
//! loss.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::{
    backends::{CreateSurface, fastest_adapter, open_best},
    connection::{Connection, DeviceLimits},
};
use crate::effect::diagnostic::Result;

/// An effect that is too heavy resets the driver every time it runs, and Windows stops the whole
/// machine after a few resets in a row. So only this many losses within [`RETRY_WINDOW`] are retried
/// automatically.
const AUTOMATIC_RETRIES: usize = 2;
const RETRY_WINDOW: Duration = Duration::from_secs(60);

/// The state that all [`Device`](super::Gpu) handles share. The owner keeps only the newest device alive.
pub(super) struct DeviceOwner {
    pub instance: wgpu::Instance,
    limits: DeviceLimits,
    state: Mutex<State>,
}

struct State {
    newest: Connection,
    losses: RecentLosses,
    /// Nothing may simulate or draw an effect until the user asks for another try.
    is_halted: bool,
}

/// The times of the device losses within the last [`RETRY_WINDOW`].
#[derive(Default)]
struct RecentLosses(VecDeque<Instant>);

impl RecentLosses {
    /// Records a loss, and returns whether effects may be retried without asking the user.
    fn add(&mut self, now: Instant) -> bool {
        self.0.retain(|earlier| now.duration_since(*earlier) < RETRY_WINDOW);
        self.0.push_back(now);
        self.0.len() <= AUTOMATIC_RETRIES
    }
}

impl DeviceOwner {
    /// Opens the first device on the best adapter, and returns it with its owner.
    pub fn open(create_surface: Option<CreateSurface<'_>>, limits: DeviceLimits) -> Result<(Self, Connection)> {
        let (instance, first) = open_best(create_surface, limits)?;
        let state = State { newest: first.clone(), losses: RecentLosses::default(), is_halted: false };
        Ok((Self { instance, limits, state: Mutex::new(state) }, first))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the newest device. If that one is lost, it is replaced first, preferably on the same adapter.
    pub fn working_connection(&self) -> Result<Connection> {
        let mut state = self.state();
        if state.newest.is_known_lost() {
            let info = state.newest.adapter.get_info();
            let adapters = pollster::block_on(self.instance.enumerate_adapters(info.backend.into()));
            let same_adapter = adapters.into_iter().find(|adapter| adapter.get_info() == info);
            let adapter = same_adapter.map_or_else(|| fastest_adapter(&self.instance, None), Ok)?;
            state.newest = Connection::open(adapter, self.limits)?;
            state.is_halted |= !state.losses.add(Instant::now());
            // Each device's driver threads allocate from other arenas, and glibc keeps what earlier devices have freed
            // in all of them. Without this, the process grows by hundreds of megabytes over repeated losses.
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            // SAFETY: the call takes no pointer, and only returns free pages to the system.
            unsafe {
                libc::malloc_trim(0);
            }
        }
        Ok(state.newest.clone())
    }

    /// Whether too many recent losses have stopped effects from running.
    pub fn is_halted(&self) -> bool {
        self.state().is_halted
    }

    /// Ends a halt, so that effects may run again.
    pub fn allow_retry(&self) {
        // Count any pending loss now, so that it does not use up this retry. If no device opens, the retry itself
        // reports that.
        _ = self.working_connection();
        self.state().is_halted = false;
    }
}

#[test]
fn at_most_two_losses_in_any_minute_are_retried_unasked() {
    let (start, mut losses) = (Instant::now(), RecentLosses::default());
    let retried = [0, 10, 59, 65, 200, 210, 265].map(|seconds| losses.add(start + Duration::from_secs(seconds)));
    assert_eq!(retried, [true, true, false, false, true, true, true]);
}
