//! The interface through which the loader gets every file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Where a scenario and the files that it names come from: a disk, an asset server or memory.
///
/// The path of a file that a scenario names is the directory of the scenario's own path, joined
/// with that name. A source that must not serve every path has to check them itself, since a name
/// may be absolute or contain `..`.
///
/// Only [`open`](Self::open) is required. The loader detects text encodings and enforces its limits
/// on size whatever the source.
pub trait FileSource: Send + Sync {
    /// Starts reading the bytes of the file at `path`.
    ///
    /// # Errors
    /// If there is no such file, or it cannot be read. The error's text is shown to the user.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The file's length in bytes, which lets the loader refuse one that is too large without
    /// reading it. The default is `None`, for a length that is not known.
    fn size(&self, _path: &Path) -> Option<u64> {
        None
    }

    /// One spelling for all the paths that lead to the same file. It lets several flocks name one
    /// state file in different ways without doubling its boids. The default resolves `.` and `..`.
    fn canonical_path(&self, path: &Path) -> PathBuf {
        normalize(path)
    }
}

/// The files of the operating system. A relative path starts at the working directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskFiles;

impl FileSource for DiskFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(path)?))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        Some(path.metadata().ok()?.len())
    }

    fn canonical_path(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// Files held in memory, by path. The default has none, and clones share their bytes.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Arc<Vec<u8>>>);

impl MemoryFiles {
    /// Adds a file, in place of any that has the same path.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(normalize(path.as_ref()), Arc::new(bytes.into()));
        self
    }
}

impl FileSource for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let bytes = self
            .0
            .get(&normalize(path))
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))?;
        Ok(Box::new(bytes.as_slice()))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        Some(self.0.get(&normalize(path))?.len() as u64)
    }
}

/// Resolves the `.` and `..` in `path` without asking any file system.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// Returns the extension of `path` in lower case, or an empty string if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
