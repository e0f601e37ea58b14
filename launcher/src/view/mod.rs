//! Shows the player what is going on: in a window or, without a display, in lines of text.

mod canvas;
mod input;
mod window;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::window::Window;
use crate::settings::Settings;
use crate::system;

const FRAME: Duration = Duration::from_millis(16);
/// What ends sooner than this is not worth a window.
const BRIEF: Duration = Duration::from_millis(250);
const TIME_BETWEEN_LINES: Duration = Duration::from_secs(2);
/// How long a notice holds the game back, since no one may be there to read it.
const READING_TIME: Duration = Duration::from_secs(12);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Pause,
    Resume,
    Repair,
    Retry,
    Play,
    Quit,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Screen {
    /// The version name of the release that is being installed.
    pub release: String,
    pub notes: String,
    pub status: String,
    /// From 0 to 1.
    pub progress: Option<f32>,
    /// The buttons. Enter presses the last.
    pub actions: Vec<Action>,
}

#[derive(Default)]
pub(crate) struct View {
    title: String,
    picture: Option<PathBuf>,
    first_shown: Option<Instant>,
    /// The outer `None` is a window that has not been tried yet.
    window: Option<Option<Window>>,
    /// What was printed last, and when.
    printed: Option<(Screen, Instant)>,
}

impl Screen {
    pub fn failure(sentence: String) -> Self {
        Self { status: sentence, actions: vec![Action::Quit], ..Self::default() }
    }
}

impl View {
    pub fn new(settings: &Settings) -> Self {
        let program = std::path::Path::new(&settings.run).file_stem().unwrap_or_default().to_string_lossy();
        Self {
            title: settings.name.clone().unwrap_or(program.into_owned()),
            picture: settings.picture(),
            ..Self::default()
        }
    }

    /// Takes one frame's time, and gives what the player has chosen.
    pub fn show(&mut self, screen: &Screen) -> Option<Action> {
        std::thread::sleep(FRAME);
        let is_due = self.first_shown.get_or_insert_with(Instant::now).elapsed() >= BRIEF;
        if !system::has_display() || is_due && self.window().is_none() {
            self.print(screen);
        }
        self.window.as_mut()?.as_mut()?.show(screen)
    }

    /// Waits for the player to choose. `None` if there is no window.
    pub fn ask(&mut self, screen: &Screen) -> Option<Action> {
        let window = self.window()?;
        std::iter::repeat_with(|| std::thread::sleep(FRAME)).find_map(|()| window.show(screen))
    }

    /// Shows a notice before the game starts. Says whether the player still wants to play.
    pub fn tell(&mut self, notice: &str) -> bool {
        eprintln!("{notice}");
        let (since, mut chosen) = (Instant::now(), None);
        let mut screen =
            Screen { notes: notice.to_owned(), actions: vec![Action::Pause, Action::Play], ..Screen::default() };
        while let (Some(window), Some(left), None) = (self.window(), READING_TIME.checked_sub(since.elapsed()), chosen)
        {
            screen.status = format!("The game starts in {} s.", left.as_secs() + 1);
            chosen = window.show(&screen);
            std::thread::sleep(FRAME);
        }
        if chosen == Some(Action::Pause) {
            chosen = self.ask(&Screen { status: String::new(), actions: vec![Action::Play], ..screen });
        }
        self.close();
        chosen != Some(Action::Quit)
    }

    /// Shows why the launcher gives up.
    pub fn show_last(&mut self, screen: &Screen) {
        eprintln!("{}", screen.status);
        self.ask(screen);
    }

    pub fn close(&mut self) {
        self.window = None;
    }

    fn window(&mut self) -> Option<&mut Window> {
        let open = || system::has_display().then(|| Window::open(&self.title, self.picture.as_deref()))?;
        self.window.get_or_insert_with(open).as_mut()
    }

    /// The game has the standard output to itself.
    fn print(&mut self, screen: &Screen) {
        let is_new = self.printed.as_ref().is_none_or(|(last, _)| last.release != screen.release);
        if is_new && !screen.release.is_empty() {
            let text = format!("{}: {}\n{}", self.title, screen.release, screen.notes);
            eprintln!("{}", text.replace(|it: char| it.is_control() && it != '\n', " ").trim_end());
        }
        if is_new
            || self
                .printed
                .as_ref()
                .is_some_and(|(last, time)| last.status != screen.status && time.elapsed() >= TIME_BETWEEN_LINES)
        {
            eprintln!("{}", screen.status);
            self.printed = Some((screen.clone(), Instant::now()));
        }
    }
}
