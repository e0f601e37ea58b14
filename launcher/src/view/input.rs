//! The player's clicks and keys, as events. `minifb` gives only their state, which misses a press within one frame.
#![allow(unsafe_code, reason = "the events come from the system's own calls")]

use std::cell::RefCell;

use minifb::{InputCallback, Key};

pub(super) use self::system::Mouse;

#[derive(Clone, Copy)]
pub(super) enum Event {
    Key {
        key: Key,
        is_down: bool,
    },
    /// The left button, and where the mouse was.
    Button {
        at: (usize, usize),
        is_down: bool,
    },
    /// By this many lines, downwards.
    Wheel(isize),
}

thread_local! {
    static EVENTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) };
}

/// What has happened since the last call, in order.
pub(super) fn take_events(window: &minifb::Window, mouse: &mut Mouse) -> Vec<Event> {
    mouse.poll(window);
    window.get_scroll_wheel().into_iter().for_each(|(_, turn)| add(Event::Wheel(-turn.signum() as isize)));
    EVENTS.take()
}

/// Starts to gather the window's events. The result must not outlive the window.
pub(super) fn listen(window: &mut minifb::Window) -> Option<Mouse> {
    struct Keys;
    impl InputCallback for Keys {
        fn add_char(&mut self, _: u32) {}

        fn set_key_state(&mut self, key: Key, is_down: bool) {
            add(Event::Key { key, is_down });
        }
    }
    EVENTS.take();
    window.set_input_callback(Box::new(Keys));
    Mouse::new(window)
}

fn add(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

#[cfg(all(unix, not(target_os = "macos")))]
mod system {
    use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
    use x11_dl::xlib::{self, Xlib};

    use super::{Event, add};

    /// A second connection to the display, since `minifb` empties the queue of its own.
    pub(in crate::view) struct Mouse {
        xlib: Xlib,
        display: *mut xlib::Display,
    }

    impl Mouse {
        pub(super) fn new(window: &minifb::Window) -> Option<Self> {
            let RawDisplayHandle::Xlib(theirs) = window.display_handle().ok()?.as_raw() else { return None };
            let (xlib, id) = (Xlib::open().ok()?, window.get_window_handle() as xlib::Window);
            let theirs = theirs.display?.as_ptr().cast();
            let others = xlib::StructureNotifyMask | xlib::KeyPressMask | xlib::KeyReleaseMask | xlib::FocusChangeMask;
            // SAFETY: both connections are open, and only this thread uses them.
            unsafe {
                let display = Some((xlib.XOpenDisplay)(std::ptr::null())).filter(|it| !it.is_null())?;
                // Only one connection at a time may have a window's buttons.
                (xlib.XSelectInput)(theirs, id, others);
                (xlib.XSync)(theirs, xlib::False);
                (xlib.XSelectInput)(display, id, xlib::ButtonPressMask | xlib::ButtonReleaseMask);
                (xlib.XSync)(display, xlib::False);
                Some(Self { xlib, display })
            }
        }

        pub(super) fn poll(&mut self, _: &minifb::Window) {
            // SAFETY: the connection is open.
            while unsafe { (self.xlib.XPending)(self.display) } > 0 {
                let mut event = xlib::XEvent { pad: [0; 24] };
                // SAFETY: as above. Any bytes are a valid button event, and its kind is checked before it is used.
                let event = unsafe {
                    (self.xlib.XNextEvent)(self.display, &raw mut event);
                    event.button
                };
                match (event.type_, event.button) {
                    (xlib::ButtonPress | xlib::ButtonRelease, xlib::Button1) => add(Event::Button {
                        at: (event.x as usize, event.y as usize),
                        is_down: event.type_ == xlib::ButtonPress,
                    }),
                    (xlib::ButtonPress, xlib::Button4) => add(Event::Wheel(-1)),
                    (xlib::ButtonPress, xlib::Button5) => add(Event::Wheel(1)),
                    _ => {}
                }
            }
        }
    }

    impl Drop for Mouse {
        fn drop(&mut self) {
            // SAFETY: the connection is open, and is not used again.
            unsafe { (self.xlib.XCloseDisplay)(self.display) };
        }
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
    use windows_sys::Win32::UI::WindowsAndMessaging::{
        CallNextHookEx, GetWindowThreadProcessId, HHOOK, MSG, PM_REMOVE, SetWindowsHookExW, UnhookWindowsHookEx,
        WH_GETMESSAGE, WM_LBUTTONDOWN, WM_LBUTTONUP,
    };

    use super::{Event, add};

    /// Sees each message that `minifb` takes from this thread's queue.
    pub(in crate::view) struct Mouse(HHOOK);

    unsafe extern "system" fn watch(code: i32, removal: WPARAM, message: LPARAM) -> LRESULT {
        if code >= 0 && removal as u32 & PM_REMOVE != 0 {
            // SAFETY: this kind of hook is given the address of a message.
            let MSG { message, lParam: place, .. } = unsafe { *(message as *const MSG) };
            if matches!(message, WM_LBUTTONDOWN | WM_LBUTTONUP) {
                let at = (place as u16 as usize, (place >> 16) as u16 as usize);
                add(Event::Button { at, is_down: message == WM_LBUTTONDOWN });
            }
        }
        // SAFETY: the arguments are passed on as they came.
        unsafe { CallNextHookEx(std::ptr::null_mut(), code, removal, message) }
    }

    impl Mouse {
        pub(super) fn new(window: &minifb::Window) -> Option<Self> {
            // SAFETY: the window is open and is this thread's, and a hook on that needs no module.
            let hook = unsafe {
                let thread = GetWindowThreadProcessId(window.get_window_handle(), std::ptr::null_mut());
                SetWindowsHookExW(WH_GETMESSAGE, Some(watch), std::ptr::null_mut(), thread)
            };
            (!hook.is_null()).then(|| Self(hook))
        }

        pub(super) fn poll(&mut self, _: &minifb::Window) {}
    }

    impl Drop for Mouse {
        fn drop(&mut self) {
            // SAFETY: the hook is set, and is not used again.
            unsafe { UnhookWindowsHookEx(self.0) };
        }
    }
}

#[cfg(target_os = "macos")]
mod system {
    use minifb::{MouseButton, MouseMode};

    use super::{Event, add};

    /// Whether the button was down in the last frame.
    pub(in crate::view) struct Mouse(bool);

    impl Mouse {
        pub(super) fn new(_: &minifb::Window) -> Option<Self> {
            Some(Self(false))
        }

        pub(super) fn poll(&mut self, window: &minifb::Window) {
            let (is_down, (x, y)) =
                (window.get_mouse_down(MouseButton::Left), window.get_mouse_pos(MouseMode::Pass).unwrap_or_default());
            if std::mem::replace(&mut self.0, is_down) != is_down {
                add(Event::Button { at: (x as usize, y as usize), is_down });
            }
        }
    }
}
