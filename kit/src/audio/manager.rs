use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use baler_common::internal::{Arena, Guards};
use baler_common::{Guard, Handle};
use baler_loader::{AssetHandle, Loader, Request};

use super::mixer::{Channel, Level, unit};
use super::music::{Fade, Music};
use super::{AudioBackend, Playback};
use crate::BoxError;
use crate::roster::Seat;

/// Names one playing sound.
pub type VoiceId = Handle<VoiceKind>;

pub enum VoiceKind {}

/// Why a sound did not play. Nothing else was changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AudioError {
    /// Its asset could not be loaded.
    #[error("cannot play a sound: {0}")]
    Load(#[from] baler_loader::Error),
    /// The backend refused it.
    #[error("cannot play `{asset}`: {source}")]
    #[non_exhaustive]
    Backend {
        /// The asset's path.
        asset: String,
        /// What the backend reported.
        source: BoxError,
    },
}

pub(super) enum Stage {
    Loading(Request),
    Started { _lease: AssetHandle, told: Playback },
}

pub(super) struct Voice {
    pub stage: Stage,
    pub fade: Option<Fade>,
    channel: String,
    seat: Seat,
    volume: f32,
    looped: bool,
    paused: bool,
}

/// Plays sounds from the loader on named channels, which exist from their first use.
pub struct Audio {
    // Before the voices, so that a dropped backend has stopped reading when their leases go.
    backend: Box<dyn AudioBackend>,
    loader: Loader,
    guards: Guards<VoiceId>,
    pub(super) voices: Arena<Voice, VoiceKind>,
    pub(super) channels: BTreeMap<String, Channel>,
    pub(super) master: Level,
    pub(super) music: Music,
    pub(super) now: Duration,
}

impl Audio {
    /// A manager with all volumes at 1.
    pub fn new(loader: &Loader, backend: impl AudioBackend + 'static) -> Self {
        Self {
            backend: Box::new(backend),
            loader: loader.clone(),
            guards: Guards::new(),
            voices: Arena::new(),
            channels: BTreeMap::new(),
            master: Level::default(),
            music: Music::default(),
            now: Duration::ZERO,
        }
    }

    /// Plays an asset: at once if it is resident, else from the update that finds it loaded.
    #[track_caller]
    pub fn play(&mut self, asset: &str, channel: &str, volume: f32, looped: bool) -> Result<VoiceId, AudioError> {
        let id = self.add_voice(asset, channel, volume, looped);
        self.try_start(id).map(|()| id)
    }

    /// Stops a voice and releases its asset. Returns `false` if it had ended.
    pub fn stop(&mut self, id: VoiceId) -> bool {
        self.stop_unguarded();
        self.end(id)
    }

    /// Pauses a voice. Returns `false` if it has ended.
    pub fn pause(&mut self, id: VoiceId) -> bool {
        self.edit_voice(id, |voice| voice.paused = true)
    }

    /// Resumes a voice, unless its channel is paused. Returns `false` if it has ended.
    pub fn resume(&mut self, id: VoiceId) -> bool {
        self.edit_voice(id, |voice| voice.paused = false)
    }

    /// Changes a voice's own volume. Returns `false` if it has ended.
    pub fn set_voice_volume(&mut self, id: VoiceId, volume: f32) -> bool {
        self.edit_voice(id, |voice| voice.volume = unit(volume))
    }

    /// Whether a voice is loading, playing or paused.
    pub fn is_active(&self, id: VoiceId) -> bool {
        self.voices.contains(id) && !self.guards.is_dropped(id)
    }

    /// A guard that stops the voice when dropped, to tie it to a scope. The backend hears of that
    /// in the manager's next call.
    pub fn guard(&self, id: VoiceId) -> Guard<VoiceId> {
        self.guards.issue(id)
    }

    /// Releases finished voices, starts those whose assets have come, and moves fades on. Returns
    /// why any of them could not start.
    #[must_use = "a sound that fails to load is reported only here"]
    pub fn update(&mut self, now: Duration) -> Vec<AudioError> {
        self.now = now;
        self.stop_unguarded();
        let ids = self.voice_ids();
        for &id in &ids {
            let Some(Voice { stage: Stage::Started { .. }, fade, .. }) = self.voices.get(id) else { continue };
            if fade.as_ref().is_some_and(|fade| fade.has_faded_out(now)) || self.backend.is_finished(id) {
                self.end(id);
            }
        }
        let errors = ids.iter().filter_map(|&id| self.try_start(id).err()).collect();
        ids.into_iter().for_each(|id| self.refresh(id));
        errors
    }

    /// Stops every voice.
    pub fn stop_all(&mut self) {
        self.voice_ids().into_iter().for_each(|id| _ = self.stop(id));
    }

    pub(crate) fn set_now(&mut self, now: Duration) {
        self.now = now;
    }

    /// By channel, and oldest first in each.
    pub(super) fn voice_ids(&self) -> Vec<VoiceId> {
        self.channels.values().flat_map(|channel| channel.voices.iter()).collect()
    }

    pub(super) fn stop_unguarded(&mut self) {
        while let Some(id) = self.guards.pop_dropped() {
            self.end(id);
        }
    }

    #[track_caller]
    pub(super) fn add_voice(&mut self, asset: &str, channel: &str, volume: f32, looped: bool) -> VoiceId {
        self.stop_unguarded();
        let stage = Stage::Loading(self.loader.request(asset));
        self.voices.insert_with(|id| {
            let seat = self.channels.entry(channel.to_owned()).or_default().voices.join(id);
            Voice { stage, fade: None, channel: channel.to_owned(), seat, volume: unit(volume), looped, paused: false }
        })
    }

    /// Starts a voice whose loading has ended, or removes it if it cannot start.
    pub(super) fn try_start(&mut self, id: VoiceId) -> Result<(), AudioError> {
        let Some(Voice { stage: Stage::Loading(request), .. }) = self.voices.get(id) else { return Ok(()) };
        let Some(loaded) = request.try_get() else { return Ok(()) };
        let started = loaded.map_err(AudioError::Load).and_then(|asset| self.start(id, asset));
        started.inspect_err(|_| _ = self.end(id))
    }

    fn start(&mut self, id: VoiceId, asset: AssetHandle) -> Result<(), AudioError> {
        self.begin_fade_in(id);
        let voice = self.voices.get_mut(id).expect("its request was just read");
        let told = voice.playback(self.master, &self.channels, self.now);
        let refused = |source| AudioError::Backend { asset: asset.path().to_owned(), source };
        self.backend.start(id, &asset, told).map_err(refused)?;
        voice.stage = Stage::Started { _lease: asset, told };
        let channel = voice.channel.clone();
        self.take_over_music(id);
        self.enforce_limit(&channel);
        Ok(())
    }

    pub(super) fn end(&mut self, id: VoiceId) -> bool {
        let Some(voice) = self.voices.remove(id) else { return false };
        if let Some(channel) = self.channels.get_mut(&voice.channel) {
            channel.voices.leave(voice.seat);
        }
        if voice.has_started() {
            self.backend.stop(id);
        }
        true
    }

    /// Tells the backend how a voice is to sound, if that has changed.
    pub(super) fn refresh(&mut self, id: VoiceId) {
        let Some(voice) = self.voices.get_mut(id) else { return };
        let playback = voice.playback(self.master, &self.channels, self.now);
        if let Stage::Started { told, .. } = &mut voice.stage
            && *told != playback
        {
            *told = playback;
            self.backend.change(id, playback);
        }
    }

    fn edit_voice(&mut self, id: VoiceId, edit: impl FnOnce(&mut Voice)) -> bool {
        self.stop_unguarded();
        let found = self.voices.get_mut(id).map(edit).is_some();
        self.refresh(id);
        found
    }
}

impl Voice {
    pub fn has_started(&self) -> bool {
        matches!(self.stage, Stage::Started { .. })
    }

    fn playback(&self, master: Level, channels: &BTreeMap<String, Channel>, now: Duration) -> Playback {
        let channel = &channels[&self.channel];
        let fade = self.fade.as_ref().map_or(1.0, |fade| fade.level(now));
        let gain = master.gain() * channel.level.gain() * self.volume * fade;
        Playback { gain, looped: self.looped, paused: self.paused || channel.paused }
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audio").field("master", &self.master).field("channels", &self.channels).finish_non_exhaustive()
    }
}
