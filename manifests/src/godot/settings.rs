//! `project.binary`: a count, and then each setting's name and encoded value.

use crate::Cause;

const MAGIC: &[u8; 4] = b"ECFG";
/// The types of values, and the flag of a number with 64 bits.
const INT: u32 = 2;
const STRING: u32 = 4;
const WIDE: u32 = 1 << 16;

/// The starts of the names of what the engine reads in `Main::setup`, before any extension can mount a release.
/// A change to this list gives every game that sets the name another runtime, which its shipped executables refuse.
const FIXED: [&str; 25] = [
    "_custom_features",
    "application/config/custom_user_dir_name",
    "application/config/disable_project_settings_override",
    "application/config/project_settings_override",
    "application/config/use_custom_user_dir",
    "application/config/use_hidden_project_data_directory",
    "application/run/delta_smoothing",
    "application/run/frame_delay_msec",
    "application/run/low_processor_mode",
    "application/run/max_fps",
    "audio/driver/driver",
    "audio/driver/output_latency",
    "display/window/dpi/",
    "display/window/per_pixel_transparency/",
    "display/window/size/",
    "display/window/vsync/",
    "memory/limits/",
    "physics/common/max_physics_steps_per_frame",
    "physics/common/physics_jitter_fix",
    "physics/common/physics_ticks_per_second",
    "rendering/driver/threads/",
    "rendering/gl_compatibility/driver",
    "rendering/renderer/",
    "rendering/rendering_device/driver",
    "threading/",
];

/// Whether only a new executable can change a setting, or one of its overrides.
pub fn is_fixed_setting(name: &str) -> bool {
    // The game's name is that of the folder for its saves.
    let plain = name.split('.').next().unwrap_or(name);
    matches!(plain, "application/config/name" | "xr/openxr/enabled") || FIXED.iter().any(|it| name.starts_with(it))
}

/// An encoded string or whole number, as text.
pub fn setting_text(value: &[u8]) -> Option<String> {
    let (kind, rest) = value.split_first_chunk()?;
    match u32::from_le_bytes(*kind) {
        INT => Some(i32::from_le_bytes(*rest.first_chunk()?).to_string()),
        kind if kind == INT | WIDE => Some(i64::from_le_bytes(*rest.first_chunk()?).to_string()),
        STRING => {
            let (len, text) = rest.split_first_chunk()?;
            Some(String::from_utf8_lossy(text.get(..u32::from_le_bytes(*len) as usize)?).into_owned())
        }
        _ => None,
    }
}

/// Encodes a string as a setting's value.
pub fn text_setting(text: &str) -> Vec<u8> {
    let mut value = [&STRING.to_le_bytes(), &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    value.resize(value.len().next_multiple_of(4), 0);
    value
}

/// Each name with its value, as Godot's `var_to_bytes` encodes it, in the file's order.
pub fn read_settings(bytes: &[u8]) -> Result<Vec<(&str, &[u8])>, Cause> {
    let read = || {
        let (count, mut rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let mut field = || {
            let (len, after) = rest.split_first_chunk()?;
            let field;
            (field, rest) = after.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            Some(field)
        };
        (0..u32::from_le_bytes(*count)).map(|_| Some((str::from_utf8(field()?).ok()?, field()?))).collect::<Option<_>>()
    };
    read().ok_or(Cause::Damaged("Godot's project settings cannot be read"))
}

/// Undoes [`read_settings`].
pub fn write_settings(settings: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = [*MAGIC, (settings.len() as u32).to_le_bytes()].concat();
    for field in settings.iter().flat_map(|&(name, value)| [name.as_bytes(), value]) {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    }
    bytes
}
