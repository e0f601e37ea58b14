//! Compresses the window's font, which would otherwise be a tenth of the launcher.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    let font = miniz_oxide::deflate::compress_to_vec_zlib(epaint_default_fonts::UBUNTU_LIGHT, 10);
    std::fs::write(folder.join("font.zlib"), font)
}
