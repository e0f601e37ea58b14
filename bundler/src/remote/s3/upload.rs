//! Sends a file in one request or, if it is large, in parts.

use std::io::{self, Write};

use super::client::{Call, Client, Failure, header};
use super::xml;
use crate::remote::error::{Fault, RemoteErrorKind};

const LEAST_PART: u64 = 8 << 20;
const MOST_PARTS: u64 = 10_000;
const FOR_EVER: &[(&str, &str)] = &[("cache-control", "public, max-age=31536000, immutable")];

/// Dropping it before it is finished aborts it, since parts that are left behind are billed.
pub(super) struct Upload<'a> {
    client: &'a Client,
    key: &'a str,
    /// All parts but the last are of this one size, as R2 demands.
    part_size: usize,
    part: Vec<u8>,
    /// From the first part on.
    id: Option<String>,
    tags: Vec<String>,
    /// Why a write failed, which `io::Error` cannot carry whole.
    fault: Option<Fault>,
}

impl<'a> Upload<'a> {
    pub fn new(client: &'a Client, key: &'a str, size: u64) -> Self {
        let part_size = size.div_ceil(MOST_PARTS).max(LEAST_PART) as usize;
        let part = Vec::with_capacity(part_size.min(size as usize));
        Self { client, key, part_size, part, id: None, tags: Vec::new(), fault: None }
    }

    pub fn finish(mut self) -> Result<(), Fault> {
        let call = Call { key: Some(self.key), ..Call::default() };
        if self.id.is_none() {
            return Ok(self
                .client
                .run(Call { method: "PUT", headers: FOR_EVER, body: &self.part, ..call }, |_| Ok(()))?);
        }
        let id = self.send_part()?;
        let part = |(tag, number): (&String, u32)| {
            format!("<Part><PartNumber>{number}</PartNumber><ETag>{}</ETag></Part>", quick_xml::escape::escape(tag))
        };
        let parts: String = self.tags.iter().zip(1..).map(part).collect();
        let body = format!("<CompleteMultipartUpload>{parts}</CompleteMultipartUpload>");
        let complete = Call { method: "POST", query: &[("uploadId", &id)], body: body.as_bytes(), ..call };
        match self.client.run_for_xml(complete, "CompleteMultipartUploadResult") {
            // An earlier try whose answer was lost may have completed it.
            Err(Failure::Refused { status: 404, .. }) => {
                self.client.run(Call { method: "HEAD", ..call }, |_| Ok(()))?
            }
            result => drop(result?),
        }
        self.id = None;
        Ok(())
    }

    pub fn take_fault(&mut self) -> Option<Fault> {
        self.fault.take()
    }

    pub fn abort(client: &Client, key: &str, id: &str) {
        let call = Call { method: "DELETE", key: Some(key), query: &[("uploadId", id)], ..Call::default() };
        _ = client.run(call, |_| Ok(()));
    }

    /// Returns the upload's id.
    fn send_part(&mut self) -> Result<String, Fault> {
        let call = Call { key: Some(self.key), ..Call::default() };
        let lacks = |what: &str| (RemoteErrorKind::Unavailable, format!("the store's answer has no {what}").into());
        let id = match &self.id {
            Some(id) => id.clone(),
            None => {
                let start = Call { method: "POST", query: &[("uploads", "")], headers: FOR_EVER, ..call };
                let answer = self.client.run_for_xml(start, "InitiateMultipartUploadResult")?;
                self.id.insert(xml::field(&answer, "UploadId").ok_or_else(|| lacks("upload id"))?).clone()
            }
        };
        let query = &[("partNumber", &*(self.tags.len() + 1).to_string()), ("uploadId", &id)];
        let tag =
            self.client.run(Call { method: "PUT", query, body: &self.part, ..call }, |it| Ok(header(&it, "etag")))?;
        self.tags.push(tag.ok_or_else(|| lacks("ETag"))?);
        self.part.clear();
        Ok(id)
    }
}

impl Write for Upload<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A full part waits for more bytes, so that the last is never empty.
        if self.fault.is_none() && self.part.len() == self.part_size && !bytes.is_empty() {
            self.fault = self.send_part().err();
        }
        if self.fault.is_some() {
            return Err(io::Error::other("a part could not be sent"));
        }
        let len = bytes.len().min(self.part_size - self.part.len());
        self.part.extend_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        self.id.iter().for_each(|id| Self::abort(self.client, self.key, id));
    }
}
