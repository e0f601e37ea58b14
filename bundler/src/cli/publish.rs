//! `baler keygen`, `publish`, `rollback`, `releases` and `prune`, which keep a site.

use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde_json::json;

use super::Outcome;
use super::console::{self, count, size};
use super::keys::{Keys, SECRET_VARIABLE, read_keys};
use super::screen::Screen;
use crate::publish::{
    Preview, Publication, Published, ReleaseInfo, Retention, SecretKey, Site, create_content_key, create_keys,
};

/// Make a pair of keys to sign releases with, or a key to encrypt builds with
#[derive(clap::Args)]
pub(super) struct Keygen {
    /// The secret key's file. The public key goes to KEY.pub
    #[arg(short = 'o', long = "output", value_name = "KEY")]
    key: PathBuf,
    /// Make a content key, which is one file
    #[arg(long)]
    content: bool,
    /// Print the files and the public key as JSON
    #[arg(long)]
    json: bool,
}

/// Add a build to a static site, as a channel's newest release
#[derive(clap::Args)]
pub(super) struct Publish {
    /// The build's folder, or its single file
    out: PathBuf,
    /// The site: a folder, or s3://BUCKET/PREFIX with the AWS_* variables set
    #[arg(long, value_name = "DIR|URL")]
    to: PathBuf,
    /// Number the release N or higher, when this site replaces one that players have updated from
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    least_sequence: u64,
    /// Upload the release's files even if the site has them, to mend any that are damaged
    #[arg(long)]
    repair: bool,
    /// Allow an empty build, an overlay in place of a whole game, the loss of half the assets, or of encryption
    #[arg(long)]
    replace: bool,
    /// Only show what would be added, removed and uploaded. It needs no key
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    terms: Terms,
}

/// Publish an earlier release again, under a new number
#[derive(clap::Args)]
pub(super) struct Rollback {
    /// The site: a folder, or s3://BUCKET/PREFIX
    site: PathBuf,
    /// The number of the release to bring back [default: the last with other content]
    release: Option<u64>,
    #[command(flatten)]
    terms: Terms,
}

#[derive(clap::Args)]
struct Terms {
    /// The secret key's file; give two while changing keys [default: the key in BALER_SECRET_KEY]
    #[arg(long, value_name = "KEY")]
    key: Vec<PathBuf>,
    /// The channel
    #[arg(long, default_value = "stable")]
    channel: String,
    /// The least game version that can run it [default: as before]
    #[arg(long, value_name = "N")]
    requires: Option<u64>,
    /// Make clients refuse it after so many days, or `never` [default: as before]
    #[arg(long, value_name = "DAYS", value_parser = lifetime)]
    valid_days: Option<Lifetime>,
    /// How many recent releases get a patch
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(..=32))]
    patches: u8,
    /// Print the release as JSON
    #[arg(long)]
    json: bool,
}

/// List a site's releases, newest first
#[derive(clap::Args)]
pub(super) struct Releases {
    /// The site: a folder, or s3://BUCKET/PREFIX
    site: PathBuf,
    /// List only this channel
    #[arg(long)]
    channel: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Delete old releases from a site, with the files that only they need
#[derive(clap::Args)]
pub(super) struct Prune {
    /// The site: a folder, or s3://BUCKET/PREFIX
    site: PathBuf,
    /// How many releases to keep in each channel, besides the newest that each older game can run
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    keep: u32,
    /// Keep no release for the sake of games that are older than this version
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    oldest_game: u64,
    /// Only say how much would go
    #[arg(long)]
    dry_run: bool,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

/// `None` is for ever.
#[derive(Clone, Copy)]
struct Lifetime(Option<Duration>);

#[derive(Serialize)]
pub(super) struct ReleaseRow<'a> {
    channel: &'a str,
    sequence: u64,
    manifest: String,
    requires: u64,
    published: String,
    expires: Option<String>,
}

impl Keygen {
    pub fn run(&self) -> Outcome {
        if self.content {
            let (id, file) = (create_content_key(&self.key)?.id().to_string(), self.key.to_string_lossy());
            console::say(format_args!("Wrote `{file}`, content key {id}; keep it safe, and outside the project"));
            return print_if(self.json, &json!({"content_file": file, "id": id}));
        }
        let (key, public) = (create_keys(&self.key)?, self.key.with_added_extension("pub"));
        let (secret, public) = (self.key.to_string_lossy(), public.to_string_lossy());
        console::say(format_args!("Wrote `{secret}`, to keep secret and safe, and `{public}`, for the game"));
        print_if(self.json, &json!({"secret_file": secret, "public_file": public, "public_key": key.to_string()}))
    }
}

impl Publish {
    pub fn run(&self, keys: &Keys) -> Outcome {
        let publication = self.terms.publication(keys, !self.dry_run)?;
        let publication = publication.least_sequence(self.least_sequence).repair(self.repair).replace(self.replace);
        let site = open_site(&self.to)?;
        if self.dry_run {
            return self.show(&site.preview(&self.out, &publication)?);
        }
        self.terms.report(&site.publish(&self.out, &publication)?)
    }

    fn show(&self, preview: &Preview) -> Outcome {
        let Preview { release, is_new, changes, files_to_upload, bytes_to_upload, refusal, warnings } = preview;
        warnings.iter().for_each(|warning| console::say(format_args!("warning: {warning}")));
        if self.terms.json {
            console::print_json(&json!({
                "release": ReleaseRow::from(release), "new": is_new, "dry_run": true,
                "added": changes.added, "removed": changes.removed, "changed": changes.changed, "renamed": changes.renamed,
                "files_uploaded": files_to_upload, "bytes_uploaded": bytes_to_upload, "refusal": refusal, "warnings": warnings,
            }))?;
        } else {
            let renamed: Vec<String> = changes.renamed.iter().map(|(from, to)| format!("{from} → {to}")).collect();
            let lists = [
                ("Added", &changes.added),
                ("Removed", &changes.removed),
                ("Changed", &changes.changed),
                ("Renamed", &renamed),
            ];
            Screen::show(usize::MAX, |screen| {
                lists.iter().try_for_each(|(title, paths)| screen.list(title, paths.iter()))
            })?;
        }
        let upload = format!("upload {} ({})", count(*files_to_upload, "file"), size(*bytes_to_upload));
        console::say(match is_new {
            true => format!("Would publish {}, and {upload} besides patches", describe(release)),
            false => format!("It is {} already; would {upload}", describe(release)),
        });
        refusal.as_ref().map_or(Ok(()), |why| Err(format!("it would be refused without `--replace`: {why}").into()))
    }
}

impl Rollback {
    pub fn run(&self, keys: &Keys) -> Outcome {
        self.terms.report(&open_site(&self.site)?.rollback(self.release, &self.terms.publication(keys, true)?)?)
    }
}

impl Terms {
    fn publication(&self, content_keys: &Keys, needs_key: bool) -> Outcome<Publication> {
        let keys: Vec<SecretKey> = read_keys(&self.key, SECRET_VARIABLE)?;
        if needs_key && keys.is_empty() {
            let message = format!("a secret key is needed: give `--key KEY`, or set `{SECRET_VARIABLE}` to its text\n");
            clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message).exit()
        }
        let mut publication = keys.into_iter().fold(Publication::unsigned(), Publication::also_sign_with);
        publication = content_keys.0.iter().cloned().fold(publication, Publication::content_key);
        publication = self.requires.into_iter().fold(publication, Publication::requires);
        publication = match self.valid_days {
            Some(Lifetime(Some(lifetime))) => publication.valid_for(lifetime),
            Some(Lifetime(None)) => publication.never_expire(),
            None => publication,
        };
        Ok(publication.channel(&self.channel).patches(self.patches.into()))
    }

    fn report(&self, published: &Published) -> Outcome {
        let Published { release, is_new, files_uploaded, bytes_uploaded, patches, warnings } = published;
        warnings.iter().for_each(|warning| console::say(format_args!("warning: {warning}")));
        let uploaded = format!("uploaded {} ({})", count(*files_uploaded, "file"), size(*bytes_uploaded));
        let name = describe(release);
        console::say(if *is_new {
            format!("Published {name}; {uploaded}")
        } else {
            format!("It is {name} already; {uploaded}")
        });
        patches.iter().for_each(|it| console::say(format_args!("  from release {}: {}", it.from, size(it.size))));
        let patches: Vec<_> = patches.iter().map(|patch| json!({"from": patch.from, "size": patch.size})).collect();
        let report = json!({
            "release": ReleaseRow::from(release), "new": is_new, "files_uploaded": files_uploaded,
            "bytes_uploaded": bytes_uploaded, "patches": patches, "warnings": warnings,
        });
        print_if(self.json, &report)
    }
}

impl Releases {
    pub fn run(&self) -> Outcome {
        let site = open_site(&self.site)?;
        let channels = self.channel.clone().map_or_else(|| site.expect_channels(), |channel| Ok(vec![channel]))?;
        let releases = channels.iter().map(|channel| site.releases(channel)).collect::<Result<Vec<_>, _>>()?;
        let rows: Vec<ReleaseRow<'_>> = releases.iter().flatten().map(ReleaseRow::from).collect();
        if self.json {
            return print_if(true, &json!({"releases": rows}));
        }
        let mut out = BufWriter::new(stdout().lock());
        let width = rows.iter().map(|row| row.channel.len()).fold("CHANNEL".len(), usize::max);
        writeln!(out, "{:width$}  RELEASE  {:20}  REQUIRES  {:32}  EXPIRES", "CHANNEL", "PUBLISHED", "MANIFEST")?;
        for ReleaseRow { channel, sequence, manifest, requires, published, expires } in rows {
            let expires = expires.as_deref().unwrap_or("never");
            writeln!(out, "{channel:width$}  {sequence:7}  {published}  {requires:8}  {manifest}  {expires}")?;
        }
        Ok(out.flush()?)
    }
}

impl Prune {
    pub fn run(&self) -> Outcome {
        let (site, keep) =
            (open_site(&self.site)?, Retention::newest(self.keep as usize).oldest_game(self.oldest_game));
        let pruned = if self.dry_run { site.prunable(keep) } else { site.prune(keep) }?;
        let (verb, files) = (if self.dry_run { "Would delete" } else { "Deleted" }, count(pruned.files, "file"));
        console::say(format_args!(
            "{verb} {files} ({}), keeping {}",
            size(pruned.bytes),
            count(pruned.releases_kept, "release")
        ));
        let counts = json!({
            "releases_kept": pruned.releases_kept, "files": pruned.files, "bytes": pruned.bytes, "dry_run": self.dry_run,
        });
        print_if(self.json, &counts)
    }
}

impl<'a> From<&'a ReleaseInfo> for ReleaseRow<'a> {
    fn from(release: &'a ReleaseInfo) -> Self {
        let time = |time: SystemTime| humantime::format_rfc3339_seconds(time).to_string();
        let &ReleaseInfo { ref channel, sequence, requires, manifest, published, expires, .. } = release;
        let (published, expires) = (time(published), expires.map(time));
        Self { channel, sequence, manifest: manifest.to_string(), requires, published, expires }
    }
}

/// A release's name, and any terms that it has.
fn describe(release: &ReleaseInfo) -> String {
    let ReleaseRow { channel, sequence, requires, expires, .. } = release.into();
    let requires = (requires > 0).then(|| format!("requires game version {requires}"));
    let terms: Vec<String> = requires.into_iter().chain(expires.map(|time| format!("expires {time}"))).collect();
    let terms = if terms.is_empty() { String::new() } else { format!(" ({})", terms.join(", ")) };
    format!("release {sequence} of `{channel}`{terms}")
}

fn lifetime(text: &str) -> Result<Lifetime, &'static str> {
    match text.trim().parse::<u32>() {
        Ok(days @ 1..) => Ok(Lifetime(Some(Duration::from_hours(24 * u64::from(days))))),
        _ if text.trim().eq_ignore_ascii_case("never") => Ok(Lifetime(None)),
        _ => Err("give a number of days, from 1, or `never`"),
    }
}

/// A site that says what it waits for, and gives up its leases on Ctrl-C.
fn open_site(location: &Path) -> Outcome<Site> {
    const INTERRUPTED: i32 = 130;
    let site = Site::open(location)?.on_wait(|why| console::say(why));
    let interrupted = site.clone();
    ctrlc::set_handler(move || {
        // A store that does not answer must not keep the process alive.
        std::thread::spawn(|| {
            std::thread::sleep(Duration::from_secs(5));
            std::process::exit(INTERRUPTED);
        });
        interrupted.give_up_leases();
        std::process::exit(INTERRUPTED);
    })?;
    Ok(site)
}

pub(super) fn print_if(is_wanted: bool, value: &impl Serialize) -> Outcome {
    if is_wanted { Ok(console::print_json(value)?) } else { Ok(()) }
}
