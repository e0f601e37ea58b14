//! A store in an S3 bucket, configured by the `AWS_*` variables.

use std::env;
use std::io::{Read, Write};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Setting};
use object_store::path::Path;
use object_store::{
    Attribute, Attributes, Error, ObjectStore, ObjectStoreExt, PutMode, PutMultipartOptions, PutOptions, RetryConfig,
    UpdateVersion,
};

use super::transport::Transport;
use super::{Condition, Fault, Listed, Options, RemoteErrorKind, Store, Version, error};

/// Set to 1, it lets credentials come from the machine's role, which means asking the cloud's metadata address.
const INSTANCE_CREDENTIALS: &str = "BALER_S3_INSTANCE_CREDENTIALS";

/// A larger file goes up in parts. S3 takes 10,000, so each thousand are twice the size of those before.
const FIRST_PART: u64 = 8 << 20;

struct Bucket {
    client: AmazonS3,
    prefix: Path,
}

/// `location` is `BUCKET/PREFIX`.
pub(super) fn open(location: &str, options: &Options) -> Result<Box<dyn Store>, Fault> {
    let wrong = |why: String| (RemoteErrorKind::Settings, why.into());
    let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
    if bucket.is_empty() {
        return Err(wrong("it names no bucket".into()));
    }
    let prefix = Path::parse(prefix).map_err(|error| wrong(error.to_string()))?;
    let builder = AmazonS3Builder::from_env();
    check_credentials(&builder)?;

    let authorities = env::var_os("AWS_CA_BUNDLE").map(std::fs::read).transpose();
    let agent = authorities.and_then(|pem| baler_loader::internal::http::agent(options.timeout, pem.as_deref()));
    let agent = agent.map_err(|error| wrong(format!("`AWS_CA_BUNDLE`: {error}")))?;
    let retry = RetryConfig { max_retries: options.retries, retry_timeout: Duration::MAX, ..Default::default() };
    let builder = builder.with_bucket_name(bucket).with_retry(retry).with_http_connector(Transport(agent));
    // Not every store has the bulk call, and files are deleted one at a time anyway.
    let client = builder.with_disable_bulk_delete(true).build().map_err(|error| wrong(error.to_string()))?;
    Ok(Box::new(Bucket { client, prefix }))
}

/// Without keys the client would try the metadata address, which nobody should contact by accident.
fn check_credentials(builder: &AmazonS3Builder) -> Result<(), Fault> {
    let has = |setting| builder.get_config_value(&setting).is_some_and(|value| !value.is_empty());
    let is_configured = (has(Setting::AccessKeyId) && has(Setting::SecretAccessKey))
        || (has(Setting::WebIdentityTokenFile) && has(Setting::RoleArn))
        || env::var_os(INSTANCE_CREDENTIALS).is_some_and(|value| value == "1");
    let why = format!(
        "no credentials are configured; set `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or \
         `{INSTANCE_CREDENTIALS}=1` to use the role of this machine or container"
    );
    if is_configured { Ok(()) } else { Err((RemoteErrorKind::Denied, why.into())) }
}

impl Store for Bucket {
    fn read(&self, key: &str, limit: u64, out: &mut dyn Write) -> Result<Option<Version>, Fault> {
        block_on(async {
            let Some(object) = found(self.client.get(&self.path(key)).await)? else { return Ok(None) };
            error::within(object.meta.size, limit)?;
            let version = Version(object.meta.e_tag.clone().unwrap_or_default());
            let mut pieces = object.into_stream();
            while let Some(piece) = pieces.next().await {
                out.write_all(&piece.map_err(fault)?).map_err(error::io)?;
            }
            Ok(Some(version))
        })
    }

    fn write(&self, key: &str, content: &mut dyn Read, condition: Condition<'_>) -> Result<bool, Fault> {
        const FOR_EVER: &str = "public, max-age=31536000, immutable";
        let (mode, caching, limit) = match condition {
            Condition::Always => (PutMode::Overwrite, FOR_EVER, FIRST_PART),
            Condition::Absent => (PutMode::Create, FOR_EVER, u64::MAX),
            Condition::Unchanged(None) => (PutMode::Create, "no-cache", u64::MAX),
            Condition::Unchanged(Some(Version(tag))) => {
                (PutMode::Update(UpdateVersion { e_tag: Some(tag.clone()), version: None }), "no-cache", u64::MAX)
            }
        };
        let attributes = Attributes::from_iter([(Attribute::CacheControl, caching)]);
        let first = read_part(content, limit)?;
        if first.len() as u64 == limit {
            return block_on(self.write_parts(key, first, content, attributes)).map(|()| true);
        }
        let options = PutOptions { mode, attributes, ..Default::default() };
        block_on(async {
            match self.client.put_opts(&self.path(key), first.into(), options).await {
                Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => Ok(false),
                result => result.map(|_| true).map_err(fault),
            }
        })
    }

    fn exists(&self, key: &str) -> Result<bool, Fault> {
        block_on(async { Ok(found(self.client.head(&self.path(key)).await)?.is_some()) })
    }

    fn list(&self, folder: &str) -> Result<Vec<Listed>, Fault> {
        let files = self.client.list(Some(&self.path(folder))).map_ok(|object| Listed {
            key: Path::from_iter(object.location.prefix_match(&self.prefix).into_iter().flatten()).to_string(),
            size: object.size,
            modified: object.last_modified.into(),
        });
        block_on(files.map_err(fault).try_collect())
    }

    fn delete(&self, key: &str) -> Result<(), Fault> {
        block_on(async { found(self.client.delete(&self.path(key)).await).map(drop) })
    }
}

impl Bucket {
    fn path(&self, key: &str) -> Path {
        self.prefix.parts().chain(key.split('/').map(Into::into)).collect()
    }

    async fn write_parts(
        &self,
        key: &str,
        mut part: Vec<u8>,
        rest: &mut dyn Read,
        attributes: Attributes,
    ) -> Result<(), Fault> {
        let options = PutMultipartOptions { attributes, ..Default::default() };
        let mut upload = self.client.put_multipart_opts(&self.path(key), options).await.map_err(fault)?;
        let sent = async {
            let mut count = 0;
            while !part.is_empty() {
                upload.put_part(part.into()).await.map_err(fault)?;
                count += 1;
                part = read_part(rest, FIRST_PART << (count / 1000))?;
            }
            upload.complete().await.map(drop).map_err(fault)
        };
        let sent = sent.await;
        if sent.is_err() {
            // Parts that are left behind are billed.
            let _ = upload.abort().await;
        }
        sent
    }
}

fn read_part(content: &mut dyn Read, limit: u64) -> Result<Vec<u8>, Fault> {
    let mut part = Vec::new();
    content.take(limit).read_to_end(&mut part).map_err(error::io)?;
    Ok(part)
}

/// Requests block, so each call has a runtime to itself, which only times the pauses between retries.
fn block_on<T>(call: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(error::io)?.block_on(call)
}

fn found<T>(result: Result<T, Error>) -> Result<Option<T>, Fault> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        result => result.map(Some).map_err(fault),
    }
}

fn fault(error: Error) -> Fault {
    let is_denied = matches!(error, Error::PermissionDenied { .. } | Error::Unauthenticated { .. });
    (if is_denied { RemoteErrorKind::Denied } else { RemoteErrorKind::Unavailable }, error.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only settings are looked at: no client is made.
    #[test]
    fn only_whole_credentials_pass() {
        let builder = AmazonS3Builder::new().with_endpoint("http://127.0.0.1:1");
        let half = builder.clone().with_access_key_id("id");
        for lacking in [&builder, &half, &half.clone().with_secret_access_key("")] {
            let (kind, why) = check_credentials(lacking).unwrap_err();
            assert!(kind == RemoteErrorKind::Denied && why.to_string().contains("AWS_SECRET_ACCESS_KEY"));
        }
        check_credentials(&half.with_secret_access_key("secret")).unwrap();
    }
}
