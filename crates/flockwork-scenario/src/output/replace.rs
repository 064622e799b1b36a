//! Putting a finished file in the place of another.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// The most symbolic links that are followed in a row, as in Linux.
const MOST_LINKS: usize = 40;

/// Returns the absolute path of a file that need not exist yet, with every link followed. That
/// includes a link to a file that does not exist yet.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let missing = match path.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => error,
            resolved => return resolved,
        };
        let names_directory = path.to_string_lossy().ends_with(std::path::is_separator);
        let name = path.file_name().filter(|_| !names_directory).ok_or(missing)?;
        let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let directory = directory.unwrap_or(Path::new(".")).canonicalize()?;
        match directory.join(name).read_link() {
            Ok(target) => path = directory.join(target),
            Err(_) => return Ok(directory.join(name)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Checks, without changing it, that the regular file at `path` can be replaced.
///
/// Being allowed to create files beside it is not enough. It may belong to someone else in a sticky
/// directory such as `/tmp`, be immutable, or be mounted read-only.
pub(super) fn check_replaceable(path: &Path) -> io::Result<()> {
    const EPERM: i32 = 1;
    // Removing a file as a directory always fails. But Linux first checks whether its name may be
    // removed at all, by the rules of a rename, and so gives the answer in its choice of error.
    if cfg!(target_os = "linux")
        && fs::remove_dir(path).is_err_and(|error| error.raw_os_error() == Some(EPERM))
    {
        return Err(io::Error::other(
            "the file cannot be replaced, as it is protected or belongs to another user",
        ));
    }
    match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem => Err(error),
        _ => Ok(()),
    }
}

/// Gives the file at `temporary` the name `real`. If that fails, the file is kept, and its path is
/// returned with the error.
pub(super) fn put_in_place(temporary: TempPath, real: &Path) -> Result<(), (io::Error, PathBuf)> {
    let Err(failure) = temporary.persist(real) else {
        // This makes the new name reach the disk before any file that is finished later. Not every
        // system can do it, and the file is whole either way.
        _ = File::open(real.parent().unwrap_or(real)).and_then(|directory| directory.sync_all());
        return Ok(());
    };
    let mut temporary = failure.path;
    let outcome = match failure.error.kind() {
        // A file that is mounted on its own, as into a container, can only be written in place.
        ErrorKind::ResourceBusy => copy_into(&temporary, real),
        _ => Err(failure.error),
    };
    temporary.disable_cleanup(outcome.is_err());
    outcome.map_err(|error| (error, temporary.to_path_buf()))
}

fn copy_into(source: &Path, target: &Path) -> io::Result<()> {
    let (mut source, mut target) = (File::open(source)?, File::create(target)?);
    io::copy(&mut source, &mut target)?;
    target.sync_all()
}
