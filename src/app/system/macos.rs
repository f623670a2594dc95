//! The parts of the app that are particular to macOS.

use std::{
    cell::{OnceCell, RefCell},
    path::PathBuf,
};

use objc2::{
    class, ffi, msg_send,
    runtime::{AnyObject, Imp, Sel},
    sel,
};
use objc2_foundation::{NSArray, NSProcessInfo, NSURL};

// AppKit calls its delegate on the main thread, which also runs the window.
thread_local! {
    static OPENED_FILES: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
    static WAKE: OnceCell<Box<dyn Fn()>> = const { OnceCell::new() };
}

pub(super) fn name_and_version() -> String {
    format!("macOS {}", NSProcessInfo::processInfo().operatingSystemVersionString())
}

/// The Finder passes a file to the application's delegate instead of as an argument, and winit's delegate ignores it.
/// This adds the method that it lacks. Call it on the main thread, after the event loop is built and before it runs.
pub fn accept_files_from_finder(wake: impl Fn() + 'static) {
    // AppKit would pass the arguments of a command line on as files too.
    if std::env::args_os().len() > 1 {
        return;
    }
    WAKE.with(|slot| _ = slot.set(Box::new(wake)));
    type OpenUrls = extern "C-unwind" fn(&AnyObject, Sel, &AnyObject, &NSArray<NSURL>);
    // SAFETY: the function has the signature of `application:openURLs:`, which the type encoding repeats. The event
    // loop keeps the delegate alive.
    unsafe {
        let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let delegate: *mut AnyObject = msg_send![application, delegate];
        let Some(class) = delegate.as_ref().map(AnyObject::class) else { return };
        let method = std::mem::transmute::<OpenUrls, Imp>(open_urls);
        ffi::class_addMethod(
            std::ptr::from_ref(class).cast_mut(),
            sel!(application:openURLs:),
            method,
            c"v@:@@".as_ptr(),
        );
        // AppKit may note which methods a delegate has when it is set.
        let () = msg_send![application, setDelegate: delegate];
    }
}

extern "C-unwind" fn open_urls(_delegate: &AnyObject, _: Sel, _application: &AnyObject, urls: &NSArray<NSURL>) {
    let paths = (0..urls.count()).filter_map(|index| urls.objectAtIndex(index).to_file_path());
    OPENED_FILES.with_borrow_mut(|files| files.extend(paths));
    WAKE.with(|slot| slot.get().map(|wake| wake()));
}

/// Returns the files that the Finder has asked to open since the last call.
pub fn take_files_from_finder() -> Vec<PathBuf> {
    OPENED_FILES.take()
}
