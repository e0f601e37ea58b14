//! Makes the Vorbis encoder give the same bytes on every x86 CPU.
//!
//! Its psychoacoustic model uses the instructions for approximate reciprocals, whose results differ between Intel and
//! AMD. That one file is compiled again here with exact ones, and linked in ahead of the library's own.

fn main() {
    println!("cargo::rerun-if-changed=src/exact_vorbis.c");
    #[cfg(feature = "encoders")]
    {
        let folder = |name: &str| std::path::PathBuf::from(std::env::var_os(name).expect("its crate says where it is"));
        let vorbis = folder("DEP_VORBIS_INCLUDE");
        cc::Build::new()
            .file("src/exact_vorbis.c")
            .includes([vorbis.with_file_name("lib"), vorbis, folder("DEP_OGG_INCLUDE")])
            .define("HAVE_STDINT_H", None)
            .flag_if_supported("-w")
            .link_lib_modifier("+whole-archive")
            .compile("exact_vorbis");
    }
}
