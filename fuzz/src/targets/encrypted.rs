//! An encrypted build in one file. The cipher stops any change below it, so this tries what is read before that.

use baler_loader::{Build, ContentKey};

use super::single_file::with_right_crc;
use crate::{Target, fixtures, playing};

const FOLDER: &str = "test-assets/site-v2";

pub const TARGET: Target = Target { name: "encrypted", run, seeds: || fixtures::ending_in(FOLDER, "assets.baler") };

fn run(input: &[u8]) -> Option<()> {
    let key = ContentKey::from_bytes([7; 32]);
    playing::read_all(&Build::from_bytes_with_keys(with_right_crc(input)?, &[key]).ok()?).then_some(())
}
