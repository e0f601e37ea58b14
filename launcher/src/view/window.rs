//! The launcher's window: a picture, the release's notes, a progress bar and a row of buttons.

use std::path::Path;

use minifb::{Key, MouseMode, WindowOptions};

use super::canvas::{Area, Canvas, Picture};
use super::input::{self, Event, Mouse};
use super::{Action, Screen};

const WIDTH: usize = 640;
const PICTURE_HEIGHT: usize = 200;
/// Of all that lies below the picture.
const BODY_HEIGHT: usize = 330;
const MARGIN: usize = 24;
const LINE: usize = 22;
const BUTTON: (usize, usize) = (120, 36);

const BACKGROUND: u32 = 0x1c_1f_26;
const TROUGH: u32 = 0x37_3c_48;
const HOVER: u32 = 0x4a_51_61;
const ACCENT: u32 = 0x2b_6f_d6;
const TEXT: u32 = 0xf4_f5_f7;
const FAINT: u32 = 0xc3_c8_d2;

pub(super) struct Window {
    mouse: Mouse,
    window: minifb::Window,
    canvas: Canvas,
    title: String,
    /// Where the picture ends.
    top: usize,
    /// The button on which the mouse went down.
    pressed: Option<Action>,
    /// The keys that are down. One that is held repeats, but chooses only once.
    held: Vec<Key>,
    /// How many lines of the notes are scrolled away.
    scroll: usize,
    drawn: Option<(Screen, Option<Action>, usize)>,
}

impl Window {
    pub fn open(title: &str, picture: Option<&Path>) -> Option<Self> {
        let picture = picture.and_then(Picture::read);
        let top = picture.as_ref().map_or(0, |_| PICTURE_HEIGHT);
        let title = title.replace(char::is_control, " ");
        let mut canvas = Canvas::new(WIDTH, top + BODY_HEIGHT, BACKGROUND)?;
        picture.iter().for_each(|picture| canvas.cover(Area { x: 0, y: 0, width: WIDTH, height: top }, picture));
        // The slow work is done, so the window takes clicks from the moment that it appears.
        let mut window = minifb::Window::new(&title, WIDTH, top + BODY_HEIGHT, WindowOptions::default()).ok()?;
        window.set_target_fps(0);
        let mouse = input::listen(&mut window)?;
        Some(Self { mouse, window, canvas, title, top, pressed: None, held: Vec::new(), scroll: 0, drawn: None })
    }

    /// Draws one frame, and gives what the player has chosen.
    pub fn show(&mut self, screen: &Screen) -> Option<Action> {
        let mouse = self.window.get_mouse_pos(MouseMode::Discard).map(|(x, y)| (x as usize, y as usize));
        let (under_mouse, chosen) = (mouse.and_then(|place| self.button_at(screen, place)), self.take_input(screen));
        if self.drawn != Some((screen.clone(), under_mouse, self.scroll)) {
            self.draw(screen, under_mouse);
            self.drawn = Some((screen.clone(), under_mouse, self.scroll));
        }
        _ = self.window.update_with_buffer(&self.canvas.pixels, WIDTH, self.top + BODY_HEIGHT);
        chosen
    }

    fn take_input(&mut self, screen: &Screen) -> Option<Action> {
        let (held, mut chosen) = (self.held.clone(), None);
        let is_pause = |action: &Action| matches!(action, Action::Pause | Action::Resume);
        for event in input::take_events(&self.window, &mut self.mouse) {
            if let Event::Key { key, is_down } = event {
                self.held.retain(|&other| other != key);
                self.held.extend(is_down.then_some(key));
            }
            match event {
                Event::Wheel(lines) => self.scroll = self.scroll.saturating_add_signed(lines),
                Event::Key { key: Key::Down, is_down: true } => self.scroll += 1,
                Event::Key { key: Key::Up, is_down: true } => self.scroll = self.scroll.saturating_sub(1),
                Event::Key { key, is_down } if !is_down || held.contains(&key) => {}
                Event::Key { key: Key::Escape, .. } => chosen = Some(Action::Quit),
                Event::Key { key: Key::Enter, .. } => chosen = screen.actions.last().copied(),
                Event::Key { key: Key::Space, .. } => chosen = screen.actions.iter().copied().find(is_pause),
                Event::Key { .. } => {}
                Event::Button { at, is_down: true } => self.pressed = self.button_at(screen, at),
                Event::Button { at, is_down: false } => {
                    chosen = self.pressed.take().filter(|&it| Some(it) == self.button_at(screen, at)).or(chosen);
                }
            }
        }
        if self.window.is_open() { chosen } else { Some(Action::Quit) }
    }

    fn button_at(&self, screen: &Screen, place: (usize, usize)) -> Option<Action> {
        self.buttons(screen).find(|(_, area)| area.holds(place)).map(|(action, _)| action)
    }

    fn draw(&mut self, screen: &Screen, under_mouse: Option<Action>) {
        let (top, width, buttons) = (self.top, WIDTH - 2 * MARGIN, Vec::from_iter(self.buttons(screen)));
        let canvas = &mut self.canvas;
        canvas.fill(Area { x: 0, y: top, width: WIDTH, height: BODY_HEIGHT }, BACKGROUND);
        let end = canvas.write(&self.title, (MARGIN, top + 46), 30.0, TEXT);
        canvas.write(&screen.release, (end + 14, top + 46), 20.0, FAINT);

        // A long status, such as an error, takes its room from the notes.
        let bar = Area { x: MARGIN, y: top + BODY_HEIGHT - MARGIN - BUTTON.1 - 26, width, height: 8 };
        let (status, rows) = (canvas.wrap(&screen.status, 18.0, width), (bar.y - top - 70) / LINE);
        let (status, notes) = (&status[..status.len().min(rows)], canvas.wrap(&screen.notes, 18.0, width));
        let room = rows.saturating_sub(status.len() + 1);
        self.scroll = self.scroll.min(notes.len().saturating_sub(room));
        for (line, row) in notes.iter().skip(self.scroll).zip(0..room) {
            canvas.write(line, (MARGIN, top + 82 + row * LINE), 18.0, FAINT);
        }
        if notes.len() > room {
            let (y, height) =
                (top + 66 + self.scroll * room * LINE / notes.len(), room * room * LINE / notes.len() + 4);
            canvas.fill(Area { x: WIDTH - 14, y, width: 4, height }, HOVER);
        }
        for (line, row) in status.iter().rev().zip(0..) {
            canvas.write(line, (MARGIN, bar.y - 12 - row * LINE), 18.0, TEXT);
        }
        if let Some(progress) = screen.progress {
            canvas.fill(bar, TROUGH);
            canvas.fill(Area { width: (width as f32 * progress.min(1.0)) as usize, ..bar }, ACCENT);
        }
        for (action, area) in buttons {
            let is_main = matches!(action, Action::Play | Action::Retry);
            canvas.fill(
                area,
                if under_mouse == Some(action) {
                    HOVER
                } else if is_main {
                    ACCENT
                } else {
                    TROUGH
                },
            );
            let x = area.x + area.width.saturating_sub(canvas.measure(label(action), 18.0)) / 2;
            canvas.write(label(action), (x, area.y + 24), 18.0, TEXT);
        }
    }

    fn buttons<'a>(&self, screen: &'a Screen) -> impl Iterator<Item = (Action, Area)> + use<'a> {
        let ((width, height), y) = (BUTTON, self.top + BODY_HEIGHT - MARGIN - BUTTON.1);
        let area = move |place: usize| Area { x: WIDTH - MARGIN - width - place * (width + 12), y, width, height };
        screen.actions.iter().rev().enumerate().map(move |(place, &action)| (action, area(place)))
    }
}

fn label(action: Action) -> &'static str {
    match action {
        Action::Pause => "Pause",
        Action::Resume => "Resume",
        Action::Repair => "Repair",
        Action::Retry => "Try again",
        Action::Play => "Play now",
        Action::Quit => "Close",
    }
}
