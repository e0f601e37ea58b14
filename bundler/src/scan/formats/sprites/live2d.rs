//! Live2D Cubism's `.model3.json`.

use crate::scan::Findings;
use crate::scan::read::Json;

const FILE_KEYS: [&str; 9] =
    ["Moc", "Textures", "Physics", "Pose", "DisplayInfo", "UserData", "MotionSync", "File", "Sound"];

/// Reads a JSON document if it is a model.
pub fn read(document: Json, findings: &mut Findings) {
    document.get("FileReferences").walk(&mut |key, value| {
        if FILE_KEYS.contains(&key) {
            findings.add(value.reference());
        }
        true
    });
}
