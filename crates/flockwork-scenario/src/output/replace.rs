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

/// Checks, without changing it, that the regular file at `path` can be replaced by `new`, which lies beside it.
///
/// Being allowed to create files there is not enough. It may be immutable, be mounted read-only, or belong to
/// someone else in a sticky directory such as `/tmp`.
pub(super) fn check_replaceable(path: &Path, new: &File) -> io::Result<()> {
    let old = File::options().write(true).open(path)?;
    #[cfg(not(unix))]
    let _ = (old, new);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        const STICKY: u32 = 0o1000;
        const ROOT: u32 = 0;
        let directory = fs::metadata(path.parent().unwrap_or(path))?;
        let entitled = [ROOT, directory.uid(), old.metadata()?.uid()];
        if directory.mode() & STICKY != 0 && !entitled.contains(&new.metadata()?.uid()) {
            return Err(io::Error::other(
                "the file cannot be replaced, as it belongs to another user",
            ));
        }
    }
    Ok(())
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
