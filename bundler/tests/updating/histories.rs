//! Random histories of a live game, with its team's ordinary mistakes among them. No command lifts a guard but the one for
//! a label that is dropped on purpose.

use std::collections::BTreeMap;
use std::path::PathBuf;

use baler::publish::{Guard, Publication, SecretKey, Share, Site};
use baler_loader::update::{Check, Monitor, Selection, Updater};
use baler_loader::{Build, ContentKey};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::game::{Contents, contents};
use crate::support::{Project, noise, said, seeded};

const CHANNELS: [&str; 2] = ["stable", "beta"];
const TARGETS: [&str; 2] = ["desktop", "mobile"];
const GAME: &str = "moss";

#[derive(Debug, Clone)]
enum Step {
    /// A new commit, built for both targets. It edits one more file, and may take the label `y` away or bring it back.
    Commit {
        edits: &'static str,
        toggles_label: bool,
    },
    /// The newest commit's builds.
    Release {
        channel: &'static str,
        share: u8,
    },
    /// Any earlier build, also one of those that should never go out.
    Publish {
        build: Index,
        channel: &'static str,
    },
    Promote {
        share: u8,
    },
    Rollout {
        channel: &'static str,
        share: u8,
    },
    Rollback {
        channel: &'static str,
    },
    Prune {
        keep: usize,
    },
    /// The store gives a player a build that is no older than the one they have from it.
    Store {
        player: Index,
        build: Index,
    },
    Update {
        player: Index,
    },
}

fn step() -> impl Strategy<Value = Step> {
    let (channel, share, index) = (|| select(&CHANNELS[..]), || select(&[30, 70, 100, 100][..]), any::<Index>);
    let edits = select(&["x", "y", "z"][..]);
    prop_oneof![
        5 => (edits, prop::bool::weighted(0.2)).prop_map(|(edits, toggles_label)| Step::Commit { edits, toggles_label }),
        5 => (channel(), share()).prop_map(|(channel, share)| Step::Release { channel, share }),
        3 => (index(), channel()).prop_map(|(build, channel)| Step::Publish { build, channel }),
        2 => share().prop_map(|share| Step::Promote { share }),
        2 => (channel(), select(&[0, 50, 100][..])).prop_map(|(channel, share)| Step::Rollout { channel, share }),
        2 => channel().prop_map(|channel| Step::Rollback { channel }),
        1 => (1..3usize).prop_map(|keep| Step::Prune { keep }),
        3 => (index(), index()).prop_map(|(player, build)| Step::Store { player, build }),
        8 => index().prop_map(|player| Step::Update { player }),
    ]
}

struct Made {
    out: PathBuf,
    game: &'static str,
    target: &'static str,
    commit: u64,
    is_plain: bool,
    contents: Contents,
    manifest: baler_manifest::Hash,
}

struct Player {
    game: &'static str,
    target: &'static str,
    channel: String,
    /// Each is also the name of its asset.
    labels: &'static [&'static str],
    /// An index into the builds.
    store: usize,
    commit: u64,
}

struct World {
    project: Project,
    site: Site,
    key: SecretKey,
    content_keys: Vec<ContentKey>,
    commit: u64,
    has_label: bool,
    builds: Vec<Made>,
    players: Vec<Player>,
    /// For each channel, the newest commit that it had had at its last rollback.
    rolled_back: BTreeMap<String, u64>,
    newest: BTreeMap<String, u64>,
}

/// It starts each file, and cannot be compressed, so a search finds it wherever content lies plain.
fn secret() -> Vec<u8> {
    noise(99, 400)
}

impl World {
    fn new(is_encrypted: bool) -> Self {
        let project = Project::new();
        let mut world = Self {
            site: Site::open(project.beside("site")).unwrap(),
            project,
            key: SecretKey::generate().unwrap(),
            content_keys: Vec::from_iter(is_encrypted.then(|| ContentKey::from_bytes([1; 32]))),
            commit: 0,
            has_label: true,
            builds: Vec::new(),
            players: Vec::new(),
            rolled_back: BTreeMap::new(),
            newest: BTreeMap::new(),
        };
        ["x", "y", "z"].into_iter().for_each(|name| world.edit(name));
        world.commit("x");
        CHANNELS.iter().for_each(|channel| world.release(channel, 100));
        for (game, target, channel, labels) in [
            (GAME, "desktop", "stable-desktop", &["core", "x", "y", "z"][..]),
            (GAME, "desktop", "stable-desktop", &["core", "y"]),
            (GAME, "mobile", "stable-mobile", &["core", "x"]),
            (GAME, "mobile", "beta-mobile", &["core", "y"]),
            // These two follow a channel that is not theirs.
            (GAME, "mobile", "stable-desktop", &["core"]),
            ("fern", "desktop", "stable-desktop", &["core"]),
        ] {
            let store = world.builds.iter().position(|it| (it.game, it.target) == (game, target)).unwrap();
            let number = world.players.len() as u64;
            world.project.write(&format!("../player{number}/.baler/rollout"), (number * 2500 + 1000).to_le_bytes());
            world.players.push(Player { game, target, channel: channel.to_owned(), labels, store, commit: 1 });
        }
        world
    }

    fn edit(&self, name: &str) {
        self.project.write(name, [secret(), format!("{name} {}", self.commit).into()].concat());
    }

    fn commit(&mut self, edits: &str) {
        self.commit += 1;
        self.edit(edits);
        TARGETS.iter().for_each(|target| self.build(GAME, target, self.content_keys.is_empty()));
        // The mistakes are always newer than the channel, so that no other guard stops them.
        match self.commit % 3 {
            1 => self.build("fern", "desktop", self.content_keys.is_empty()),
            2 if !self.content_keys.is_empty() => self.build(GAME, "desktop", true),
            _ => {}
        }
    }

    fn build(&mut self, game: &'static str, target: &'static str, is_plain: bool) {
        let labels = ["core", "x", "y", "z"].into_iter().filter(|&label| label != "y" || self.has_label);
        let roots: String = labels.map(|it| format!("[[roots]]\ninclude = '{it}'\nlabels = '{it}'\n")).collect();
        self.project.settings(&format!("[game]\nname = '{game}'\n{roots}"));
        self.project.write("core", [secret(), format!("{game} {target} {}", self.commit).into()].concat());
        let out = format!("build{}", self.builds.len());
        let mut command = self.project.command(&format!("build project -o {out} --target {target}"));
        command.env("BALER_CACHE_DIR", self.project.beside(if is_plain { "plain-cache" } else { "cache" }));
        command.envs(self.content_keys.iter().filter(|_| !is_plain).map(|key| ("BALER_CONTENT_KEY", key.reveal())));
        said(&command.env("SOURCE_DATE_EPOCH", self.commit.to_string()).output().unwrap(), 0);

        let out = self.project.beside(&out);
        let build = Build::open_with_keys(&out, &self.content_keys).unwrap();
        let (contents, manifest, commit) = (contents(&build), build.manifest().hash(), self.commit);
        self.builds.push(Made { out, game, target, commit, is_plain, contents, manifest });
    }

    fn is_fit(&self, made: &Made) -> bool {
        made.game == GAME && made.is_plain == self.content_keys.is_empty()
    }

    fn publication(&self, channel: &str) -> Publication {
        let publication = Publication::new(self.key.clone()).channel(channel).allow(Guard::DroppedLabel);
        self.content_keys.iter().cloned().fold(publication, Publication::content_key)
    }

    fn release(&self, channel: &str, share: u8) {
        let outs = self.builds.iter().filter(|it| self.is_fit(it) && it.commit == self.commit).map(|it| &it.out);
        let publication = self.publication(channel).rollout(Share::percent(share));
        let result = self.site.publish_all(&Vec::from_iter(outs), &publication);
        // No guard may stop a commit that the channel has never had.
        let is_fresh = |target: &&str| self.newest.get(&format!("{channel}-{target}")) < Some(&self.commit);
        assert!(result.is_ok() || !TARGETS.iter().all(is_fresh), "{result:?}");
    }

    fn made(&self, manifest: baler_manifest::Hash) -> &Made {
        self.builds.iter().find(|made| made.manifest == manifest).unwrap()
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Commit { edits, toggles_label } => {
                self.has_label ^= toggles_label;
                return self.commit(edits);
            }
            Step::Release { channel, share } => self.release(channel, share),
            Step::Publish { build, channel } => {
                // A release job that has lost its content key gives none to `publish` either.
                let made = build.get(&self.builds);
                let keyless = Publication::new(self.key.clone()).channel(channel).replace(true);
                _ = self.site.publish(&made.out, &if made.is_plain { keyless } else { self.publication(channel) });
            }
            Step::Promote { share } => {
                _ = self.site.promote("beta", &self.publication("stable").rollout(Share::percent(share)));
            }
            Step::Rollout { channel, share } => {
                _ = self.site.roll_out(Share::percent(share), &self.publication(channel))
            }
            Step::Rollback { channel } => {
                for published in self.site.rollback_all(None, &self.publication(channel)).into_iter().flatten() {
                    let channel = published.release.channel;
                    self.rolled_back.insert(channel.clone(), self.newest[&channel]);
                }
            }
            Step::Prune { keep } => _ = self.site.prune(keep).unwrap(),
            Step::Store { player, build } => {
                let number = player.index(self.players.len());
                let Player { game, target, store, .. } = self.players[number];
                let is_theirs =
                    |it: &Made| (it.game, it.target, it.is_plain) == (game, target, self.content_keys.is_empty());
                let later = Vec::from_iter((store..self.builds.len()).filter(|&it| is_theirs(&self.builds[it])));
                self.players[number].store = *build.get(&later);
                return self.start(number);
            }
            Step::Update { player } => return self.update(player.index(self.players.len())),
        }
        self.check_site();
    }

    fn check_site(&mut self) {
        for channel in self.site.channels().unwrap() {
            let made = self.made(self.site.releases(&channel).unwrap()[0].manifest);
            assert!(self.is_fit(made) && channel.ends_with(made.target), "`{channel}` has {}", made.out.display());
            let commit = made.commit;
            self.newest.entry(channel).and_modify(|newest| *newest = commit.max(*newest)).or_insert(commit);
        }
    }

    fn updater(&self, number: usize) -> Updater {
        let (player, folder) = (&self.players[number], self.project.beside(&format!("player{number}")));
        let shipped = Build::open_with_keys(&self.builds[player.store].out, &self.content_keys).unwrap();
        let builder = Updater::builder(self.project.beside("site").to_str().unwrap(), folder, self.key.public_key());
        let builder = self.content_keys.iter().fold(builder, |builder, key| builder.content_key(key.clone()));
        builder.channel(&player.channel).shipped(shipped).build().unwrap()
    }

    fn update(&mut self, number: usize) {
        let (player, monitor) = (&self.players[number], Monitor::new());
        let is_own_channel = player.game == GAME && player.channel.ends_with(player.target);
        match self.updater(number).check(&Selection::labels(player.labels.iter().copied()), &monitor) {
            Ok(Check::Available(update)) => _ = update.download(&monitor).unwrap(),
            other => assert_eq!(other.is_ok(), is_own_channel, "{other:?}"),
        }
        self.start(number);

        let player = &self.players[number];
        if is_own_channel {
            let releases = self.site.releases(&player.channel).unwrap();
            let full = releases.iter().position(|release| release.rollout.is_none()).unwrap();
            let offered = Vec::from_iter(releases[..=full].iter().map(|release| self.made(release.manifest).commit));
            let store = self.builds[player.store].commit;
            let keeps_store = player.commit == store && Some(&store) > self.rolled_back.get(&player.channel);
            assert!(player.commit >= offered[full], "player {number} was left behind on {}", player.commit);
            assert!(offered.contains(&player.commit) || keeps_store, "player {number} kept {}", player.commit);
        }
    }

    /// Starts a player's game without the network, and looks at what it runs.
    fn start(&mut self, number: usize) {
        let (build, player) = (self.updater(number).open().unwrap(), &self.players[number]);
        let (made, found) = (self.made(build.manifest().hash()), contents(&build));
        assert_eq!((made.game, made.target), (player.game, player.target));
        assert!(player.labels.iter().all(|&name| found.get(name) == made.contents.get(name)), "content was lost");
        let was_rolled_back = Some(&player.commit) <= self.rolled_back.get(&player.channel);
        assert!(made.commit >= player.commit || was_rolled_back, "back from {} to {}", player.commit, made.commit);
        self.players[number].commit = made.commit;
    }

    /// The files that hold plain content, apart from the sources and the builds that were made without a key.
    fn plain_files(&self) -> Vec<PathBuf> {
        let plain_builds = self.builds.iter().filter(|made| made.is_plain).map(|made| made.out.clone());
        let sources = Vec::from_iter(plain_builds.chain([self.project.folder(), self.project.beside("plain-cache")]));
        let all = walkdir::WalkDir::new(self.project.beside("")).into_iter().map(|entry| entry.unwrap().into_path());
        let secret = secret();
        let is_plain = |path: &PathBuf| std::fs::read(path).unwrap().windows(32).any(|it| *it == secret[100..132]);
        all.filter(|path| path.is_file() && !sources.iter().any(|it| path.starts_with(it))).filter(is_plain).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 40, ..seeded(cases()) })]

    #[test]
    fn players_get_their_own_game_and_never_less_than_they_had(
        is_encrypted: bool,
        steps in prop::collection::vec(step(), 30..50),
    ) {
        let mut world = World::new(is_encrypted);
        world.check_site();
        steps.iter().for_each(|step| world.take(step));
        (0..world.players.len()).for_each(|player| world.update(player));
        // A game that is not encrypted shows that the search can find content.
        assert_eq!(world.plain_files().is_empty(), is_encrypted, "{:?}", world.plain_files());
    }
}

/// `PROPTEST_CASES` asks for a longer run.
fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(8, |count| count.parse().unwrap())
}
