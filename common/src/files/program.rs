//! What a game's folder has besides plain files: programs, and symbolic links.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// Whether a file may be run. `None` on a system that has no such mark.
pub fn is_executable(_metadata: &Metadata) -> Option<bool> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::mode(&_metadata.permissions()) & 0o100 != 0);
    #[cfg(not(unix))]
    None
}

/// Lets whoever may read a file run it, or no one.
pub fn set_executable(_path: &Path, _may_run: bool) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let before = _path.metadata()?.permissions().mode();
        let mode = before & !0o111 | if _may_run { (before & 0o444) >> 2 } else { 0 };
        if mode != before {
            fs::set_permissions(_path, fs::Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}

/// Makes a symbolic link. On Windows that needs rights which players lack, so it is not tried.
pub fn make_link(_target: &Path, _link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(_target, _link);
    #[cfg(not(unix))]
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system cannot make the game's symbolic links"))
}

/// Whether another process runs from `folder`, as far as the system tells. `programs` are those that lie there.
pub fn is_run_from(folder: &Path, mut programs: impl Iterator<Item = PathBuf>) -> bool {
    if cfg!(windows) {
        const SHARING_VIOLATION: i32 = 32;
        let open = |program: PathBuf| fs::File::options().append(true).open(program);
        return programs
            .any(|program| open(program).is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION)));
    }
    let (Ok(real), own) = (folder.canonicalize(), std::process::id().to_string()) else { return false };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let is_other =
        |entry: &fs::DirEntry| entry.file_name().to_str().is_some_and(|it| it != own && it.parse::<u32>().is_ok());
    processes.filter(is_other).any(|process| {
        let mut places = ["exe", "cwd"].into_iter().filter_map(|link| fs::read_link(process.path().join(link)).ok());
        // A script is an argument of the program that runs it.
        let command =
            String::from_utf8_lossy(&fs::read(process.path().join("cmdline")).unwrap_or_default()).into_owned();
        places.any(|place| place.starts_with(&real))
            || command.split('\0').take(3).any(|it| Path::new(it).starts_with(folder))
    })
}
