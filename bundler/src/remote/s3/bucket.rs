//! The calls of a store, in S3's terms.

use std::io::{Read, Write};
use std::time::{Duration, SystemTime};

use super::client::{Call, Client, Failure, header};
use super::config::Config;
use super::upload::Upload;
use super::xml;
use crate::remote::error::{self, Fault, RemoteErrorKind};
use crate::remote::store::{Fill, Listed, Purpose, Store, Version};

/// An upload in parts that began this long ago was interrupted. Its parts are billed until it is aborted.
const LONGEST_UPLOAD: Duration = Duration::from_hours(24);

struct Bucket(Client);

/// `location` is `BUCKET/PREFIX`.
pub(in crate::remote) fn open(location: &str, purpose: Purpose) -> Result<Box<dyn Store>, Fault> {
    Ok(Box::new(Bucket(Client::new(Config::from_env(location)?, purpose)?)))
}

impl Store for Bucket {
    fn read(&self, key: &str, limit: u64, out: &mut dyn Write) -> Result<Option<Version>, Fault> {
        // A later try reads past what an earlier one has given out.
        let (mut written, mut version, mut buffer) = (0, None, vec![0; 64 << 10]);
        let read = self.0.run(Call { method: "GET", key: Some(key), ..Call::default() }, |response| {
            let tag = Version(header(&response, "etag").unwrap_or_default());
            if version.replace(tag.clone()).is_some_and(|earlier| earlier != tag) && written > 0 {
                return Err(Failure::Other(error::io(std::io::Error::other("it changed while it was read"))));
            }
            error::within(response.body().content_length().unwrap_or(0), limit).map_err(Failure::Other)?;
            let (mut body, mut position) = (response.into_body().into_reader(), 0);
            loop {
                let len = body.read(&mut buffer).map_err(|error| Failure::Network(error.into()))? as u64;
                if len == 0 {
                    return Ok(tag);
                }
                error::within(position + len, limit).map_err(Failure::Other)?;
                let fresh = &buffer[(written - position).min(len) as usize..len as usize];
                out.write_all(fresh).map_err(|error| Failure::Other(error::io(error)))?;
                position += len;
                written = position.max(written);
            }
        });
        self.found(read)
    }

    fn write(&self, key: &str, size: u64, fill: Fill<'_>) -> Result<(), Fault> {
        let mut upload = Upload::new(&self.0, key, size);
        match fill(&mut upload) {
            Ok(()) => upload.finish(),
            Err(error) => Err(upload.take_fault().unwrap_or_else(|| error::io(error))),
        }
    }

    fn swap(&self, key: &str, seen: Option<&Version>, body: &[u8]) -> Result<bool, Fault> {
        let condition = seen.map_or(("if-none-match", "*"), |Version(tag)| ("if-match", tag));
        let headers = &[("cache-control", "no-cache"), condition];
        match self.0.run(Call { method: "PUT", key: Some(key), headers, body, ..Call::default() }, |_| Ok(true)) {
            Err(Failure::Refused { status: 412 | 304, .. }) => Ok(false),
            result => Ok(self.found(result)?.unwrap_or(false)),
        }
    }

    fn exists(&self, key: &str) -> Result<bool, Fault> {
        Ok(self.found(self.0.run(Call { method: "HEAD", key: Some(key), ..Call::default() }, |_| Ok(())))?.is_some())
    }

    fn list(&self, folder: &str) -> Result<Vec<Listed>, Fault> {
        let root = &self.0.config.prefix;
        let (prefix, mut files, mut token) = (format!("{root}{folder}/"), Vec::new(), None::<String>);
        loop {
            let next = token.as_deref().map(|token| ("continuation-token", token));
            let query: Vec<_> = next.into_iter().chain([("list-type", "2"), ("prefix", &prefix)]).collect();
            let page =
                self.0.run_for_xml(Call { method: "GET", query: &query, ..Call::default() }, "ListBucketResult")?;
            for object in xml::elements(&page, "Contents") {
                let listed = || {
                    let key = xml::field(object, "Key")?.strip_prefix(root)?.to_owned();
                    let size = xml::field(object, "Size")?.parse().ok()?;
                    Some(Listed { key, size, modified: time(object, "LastModified")? })
                };
                files.push(listed().ok_or((RemoteErrorKind::Unavailable, "its listing cannot be read".into()))?);
            }
            token = xml::field(&page, "NextContinuationToken").filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(files);
            }
        }
    }

    fn holds_any(&self, folder: &str) -> Result<bool, Fault> {
        let query =
            &[("list-type", "2"), ("max-keys", "1"), ("prefix", &*format!("{}{folder}/", self.0.config.prefix))];
        let page = self.0.run_for_xml(Call { method: "GET", query, ..Call::default() }, "ListBucketResult")?;
        Ok(xml::elements(&page, "Contents").next().is_some())
    }

    fn delete(&self, key: &str) -> Result<(), Fault> {
        self.found(self.0.run(Call { method: "DELETE", key: Some(key), ..Call::default() }, |_| Ok(()))).map(drop)
    }

    fn clear_litter(&self, folder: &str) {
        let root = &self.0.config.prefix;
        let query = &[("prefix", &*format!("{root}{folder}/")), ("uploads", "")];
        let page = self.0.run_for_xml(Call { method: "GET", query, ..Call::default() }, "ListMultipartUploadsResult");
        let page = page.unwrap_or_default();
        let is_old =
            |upload: &&str| time(upload, "Initiated").is_some_and(|it| it + LONGEST_UPLOAD < SystemTime::now());
        for upload in xml::elements(&page, "Upload").filter(is_old) {
            if let Some((key, id)) = xml::field(upload, "Key").zip(xml::field(upload, "UploadId"))
                && let Some(key) = key.strip_prefix(root)
            {
                Upload::abort(&self.0, key, &id);
            }
        }
    }
}

impl Bucket {
    fn found<T>(&self, result: Result<T, Failure>) -> Result<Option<T>, Fault> {
        match result {
            Err(Failure::Refused { status: 404, code, .. }) if code != "NoSuchBucket" => Ok(None),
            // Without the right to list, S3 answers so for an absent key. Wrong keys get another code.
            Err(Failure::Refused { status: 403, code, .. })
                if matches!(self.0.purpose, Purpose::Cache) && ["", "AccessDenied"].contains(&&*code) =>
            {
                Ok(None)
            }
            result => Ok(Some(result?)),
        }
    }
}

fn time(xml: &str, name: &str) -> Option<SystemTime> {
    humantime::parse_rfc3339_weak(xml::field(xml, name)?.trim_end_matches("+00:00")).ok()
}
